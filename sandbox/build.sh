# Shared by the checkout's launchers, which set $root first.
# shellcheck shell=bash

# Builds the modules, without tests or checks, if one is missing or older than any source.
build_if_stale() {
  local module built stale=
  for module in "$@"; do
    built=$root/$module/target/class-path.txt
    if [ ! -e "$built" ] || { [ "$module" = proxy/guard ] && [ ! -x "$root/proxy/target/release/bin/hms-guard" ]; } ||
      [ -n "$(find "$root/pom.xml" "$root/${module%/guard}" "$root/sandbox/core" "$root/sandbox/child" \
        \( -name target -o -name test \) -prune -o -type f -newer "$built" -print -quit)" ]; then
      stale=yes
    fi
  done
  [ -n "$stale" ] || return 0
  if ! command -v mvn >/dev/null; then
    echo "hms-guard: building needs Maven 3.8 or newer and a JDK 17. Install them, or use a release tarball." >&2
    exit 2
  fi
  echo "Building. The first time, downloads can take a few minutes." >&2
  local log modules
  log=$(mktemp)
  modules=$(IFS=, && echo "$*")
  if ! (cd "$root" && mvn -B -Dquick -Pengines -Dmaven.test.skip=true package -am -pl "$modules") \
    </dev/null 2>&1 | tee "$log" | show_progress; then
    grep '^\[ERROR\]' "$log" | head -n 30 >&2
    echo "hms-guard: the build failed. Its log is $log" >&2
    exit 2
  fi
  rm -f "$log"
}

show_progress() {
  local line files=0
  while IFS= read -r line; do
    case $line in
      "[INFO] Building "*"]") echo "  ${line#"[INFO] Building "}" >&2 ;;
      "[INFO] Downloaded from"*) files=$((files + 1)) && { [ $((files % 100)) != 0 ] || echo "  $files files downloaded" >&2; } ;;
    esac
  done
}

run_module() {
  local target=$root/$1/target
  exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -cp "$target/classes:$(cat "$target/class-path.txt")" "${@:2}"
}

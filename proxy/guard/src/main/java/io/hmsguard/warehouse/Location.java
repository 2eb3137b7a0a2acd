package io.hmsguard.warehouse;

import com.google.common.base.Splitter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a file is, in a form that can be compared: the scheme in lower case, no default port, no {@code ..}. The host
 * keeps its case, which matters in the name of an HA cluster.
 * As in Hadoop, a path is taken letter for letter; only an HTTP one has escapes and a query.
 *
 * @param scheme empty for a bare path
 * @param authority empty if the default file system's is meant
 * @param query empty, or starting with its question mark
 */
public record Location(String scheme, String authority, String path, String query) {
    private static final int MAX_LENGTH = 4000;
    private static final Pattern FORM =
            Pattern.compile("(?:([a-zA-Z][a-zA-Z0-9+.-]*):)?(?://([^/?#]*))?(/\\P{Cntrl}*)?");
    private static final Pattern HOST = Pattern.compile("([\\w.-]+@)?([\\w.-]+|\\[[0-9a-fA-F:]+])(:\\d{1,5})?");
    private static final Map<String, String> DEFAULT_PORTS = Map.of("hdfs", ":8020", "http", ":80", "https", ":443");

    private static final Set<String> OBJECT_STORES =
            Set.of("s3a", "s3", "s3n", "gs", "abfs", "abfss", "wasb", "wasbs", "oss", "cosn", "obs");

    /** A web server may read these as a step to another folder, although the path as written makes none. */
    private static final Pattern HIDDEN_STEP = Pattern.compile("(?i)%2f|%5c|%25|%00|\\\\|/(\\.|%2e){1,2}(/|;|%3b|$)");

    /** Returns nothing for a relative path, which each reader resolves differently, or a URL with a password. */
    public static Optional<Location> parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (text.length() > MAX_LENGTH || !parts.matches() || (parts.group(2) == null && parts.group(3) == null)) {
            return Optional.empty();
        }
        String scheme = Objects.requireNonNullElse(parts.group(1), "").toLowerCase(Locale.ROOT);
        String authority = Objects.requireNonNullElse(parts.group(2), "");
        String rest = Objects.requireNonNullElse(parts.group(3), "/");
        if (!authority.isEmpty() && !HOST.matcher(authority).matches()) {
            return Optional.empty();
        }
        Location server = new Location(scheme, shortest(scheme, authority), "/", "");
        return server.isHttp() ? server.withHttpTarget(rest) : server.withPath(rest);
    }

    private static String shortest(String scheme, String authority) {
        String port = DEFAULT_PORTS.getOrDefault(scheme, "");
        boolean local = scheme.equals("file") && authority.equals("localhost");
        return local
                ? ""
                : authority.endsWith(port) ? authority.substring(0, authority.length() - port.length()) : authority;
    }

    private Optional<Location> withHttpTarget(String target) {
        String[] halves = target.replaceFirst("#.*", "").split("(?=\\?)", 2);
        return withPath(halves[0])
                .filter(url -> !authority.isEmpty()
                        && !authority.contains("@")
                        && !HIDDEN_STEP.matcher(url.path).find())
                .map(url -> new Location(scheme, authority, url.path, halves.length > 1 ? halves[1] : ""));
    }

    /** Returns nothing if the path climbs above the root. */
    private Optional<Location> withPath(String written) {
        Deque<String> steps = new ArrayDeque<>();
        for (String step : Splitter.on('/').omitEmptyStrings().split(written)) {
            if (step.equals("..") && steps.pollLast() == null) {
                return Optional.empty();
            } else if (!step.equals("..") && !step.equals(".")) {
                steps.add(step);
            }
        }
        return Optional.of(new Location(scheme, authority, "/" + String.join("/", steps), ""));
    }

    public boolean isHttp() {
        return scheme.equals("http") || scheme.equals("https");
    }

    public boolean isLocal() {
        return scheme.equals("file");
    }

    /** Returns whether the location is in a bucket, where folders are only prefixes and each request is billed. */
    public boolean isObjectStore() {
        return OBJECT_STORES.contains(scheme);
    }

    /** Returns whether the scheme or host must come from the default file system. */
    public boolean isPartial() {
        return scheme.isEmpty() || (authority.isEmpty() && !isLocal());
    }

    /** Fills in what is missing, as Hadoop does. */
    public Location qualifiedBy(Location defaultFileSystem) {
        boolean onDefault = scheme.isEmpty() || scheme.equals(defaultFileSystem.scheme);
        return onDefault && isPartial()
                ? new Location(
                        defaultFileSystem.scheme,
                        authority.isEmpty()
                                ? defaultFileSystem.authority
                                : shortest(defaultFileSystem.scheme, authority),
                        path,
                        query)
                : this;
    }

    /** Returns the file system or web server of the location. */
    public String server() {
        return scheme + "://" + authority;
    }

    /** Returns the rest of the path, if it lies below that folder. */
    public Optional<String> below(Location folder) {
        String prefix = folder.path.equals("/") ? "/" : folder.path + "/";
        return server().equalsIgnoreCase(folder.server()) && path.startsWith(prefix)
                ? Optional.of(path.substring(prefix.length()))
                : Optional.empty();
    }

    public String name() {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    public Location parent() {
        return new Location(scheme, authority, path.substring(0, Math.max(1, path.lastIndexOf('/'))), "");
    }

    public Location child(String name) {
        return new Location(scheme, authority, (path.equals("/") ? "" : path) + "/" + name, "");
    }

    /** Omits the query, which may hold a token, since people and logs see this text. */
    @Override
    public String toString() {
        return (scheme.isEmpty() && authority.isEmpty() ? "" : server()) + path + (query.isEmpty() ? "" : "?...");
    }
}

// Keeps a page current: fetches it again, and swaps the parts marked data-live that have changed.
// Pages work without this script.

const INTERVAL_MS = 3000;
const toggle = document.getElementById("live");
const localTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
let paused = false;

function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    time.title = time.textContent;
    time.textContent = localTime.format(new Date(time.dateTime));
  }
}

function holdsSelection(part) {
  const selection = getSelection();
  return !selection.isCollapsed && part.contains(selection.anchorNode);
}

// Whoever works by keyboard keeps their place: the same link in the same row, or else the old content.
function swap(part, fresh) {
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  const keyOf = (element) =>
    [element.getAttribute("href"), element.ariaLabel, element.closest("tr")?.querySelector("a")?.getAttribute("href")].join();
  const twin = focused && [...fresh.querySelectorAll("a, [tabindex]")].find((element) => keyOf(element) === keyOf(focused));
  if (focused && !twin) {
    return;
  }
  const scrolled = part.querySelector(".scroll")?.scrollLeft;
  part.replaceChildren(...fresh.childNodes);
  part.querySelector(".scroll")?.scrollTo(scrolled, 0);
  twin?.focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.href, { headers: { Accept: "text/html" }, signal: AbortSignal.timeout(15000) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const parts = [...document.querySelectorAll("[data-live]")];
  if (parts.some((part) => !page.getElementById(part.id))) {
    location.reload(); // it has become another page: the login form, an error, or the end of one
    return;
  }
  showLocalTimes(page);
  for (const part of parts) {
    const fresh = page.getElementById(part.id);
    if (fresh.innerHTML !== part.innerHTML && !holdsSelection(part)) {
      swap(part, fresh);
    }
  }
  document.dispatchEvent(new Event("refreshed"));
}

function show(state) {
  toggle.textContent = state;
  toggle.dataset.state = state;
}

async function tick() {
  if (!paused && !document.hidden) {
    const state = await refresh().then(() => "Live", () => "Offline");
    show(paused ? "Paused" : state);
  }
  setTimeout(tick, INTERVAL_MS);
}

toggle.addEventListener("click", () => {
  paused = !paused;
  show(paused ? "Paused" : "Live");
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.closest("input, select")) {
    event.preventDefault();
    document.getElementById("find").focus();
  }
});

showLocalTimes(document);
toggle.hidden = false;
show("Live");
setTimeout(tick, INTERVAL_MS);

// Keeps a page current: fetches it again, and updates the parts marked data-live. Pages work without this script.

const INTERVAL_MS = 3000;
const OUTDATED_AFTER_MS = 12000;
const toggle = document.getElementById("live");
const notice = document.getElementById("outdated");
const localTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
let paused = false;
let failed = false;
let fetching = false;
let updatedAt = new Date();

function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    time.title = time.textContent;
    time.textContent = localTime.format(new Date(time.dateTime));
  }
}

// A row is known by its links, so that it stays the same element when others arrive above it.
function keyOf(node) {
  const row = node.matches?.("tr, li") ? (node.querySelector("a")?.getAttribute("href") ?? node.firstElementChild?.textContent) : "";
  return [node.nodeName, node.getAttribute?.("id"), node.getAttribute?.("href"), node.getAttribute?.("action"), row].join();
}

// Changes only what differs, so that focus, selected text, scrolling and half-filled forms survive an update.
function update(node, fresh) {
  if (node.isEqualNode(fresh)) {
    return;
  }
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of node.getAttributeNames().filter((name) => name !== "open" && !fresh.hasAttribute(name))) {
    node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) {
      node.setAttribute(name, value);
    }
  }
  updateChildren(node, fresh);
}

function updateChildren(parent, fresh) {
  const unmatched = new Map();
  for (const child of parent.childNodes) {
    const key = keyOf(child);
    unmatched.set(key, [...(unmatched.get(key) ?? []), child]);
  }
  const pairs = [...fresh.childNodes].map((wanted) => [unmatched.get(keyOf(wanted))?.shift(), wanted]);
  [...unmatched.values()].flat().forEach((child) => child.remove());
  let next = parent.firstChild;
  for (const [child, wanted] of pairs) {
    // Moving an element would drop its focus and selection, so the blanks around it give way instead.
    while (child?.nodeType === Node.ELEMENT_NODE && next !== child && next?.nodeValue?.trim() === "") {
      const blank = next;
      next = blank.nextSibling;
      blank.remove();
    }
    if (child && child === next) {
      next = child.nextSibling;
    } else {
      parent.insertBefore(child ?? wanted, next);
    }
    if (child) {
      update(child, wanted);
    }
  }
}

async function refresh() {
  const response = await fetch(location.href, { headers: { Accept: "text/html" }, signal: AbortSignal.timeout(30000) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const parts = [...document.querySelectorAll("[data-live]")];
  if (!page.querySelector(".brand")) {
    throw new Error("a proxy has answered in place of the guard");
  }
  if (parts.some((part) => !page.getElementById(part.id))) {
    location.reload(); // it has become another page: the login form, an error, or the end of one
    return;
  }
  showLocalTimes(page);
  const focused = document.activeElement;
  parts.forEach((part) => update(part, page.getElementById(part.id)));
  if (focused !== document.activeElement && focused.isConnected) {
    focused.focus({ preventScroll: true });
  }
  updatedAt = new Date();
  document.dispatchEvent(new Event("refreshed"));
}

function showState() {
  const offline = failed || Date.now() - updatedAt > OUTDATED_AFTER_MS;
  const state = paused ? "Paused" : offline ? "Offline" : "Live";
  if (toggle.dataset.state !== state) {
    toggle.textContent = toggle.dataset.state = state;
    notice.hidden = state === "Live";
    notice.className = paused ? "banner uncountable" : "banner refused";
    notice.querySelector("strong").textContent = paused ? "Updates are paused." : "The guard does not answer.";
    notice.querySelector("time").textContent = localTime.format(updatedAt);
  }
}

async function tick() {
  if (!paused && !fetching && !document.hidden) {
    fetching = true;
    failed = await refresh().then(() => false, () => true);
    fetching = false;
  }
  if (!document.hidden) {
    showState();
  }
}

toggle.addEventListener("click", () => {
  paused = !paused;
  tick();
});

document.addEventListener("visibilitychange", tick);

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.closest("input, select, textarea")) {
    event.preventDefault();
    document.getElementById("find").focus();
  }
});

showLocalTimes(document);
toggle.hidden = false;
showState();
setInterval(tick, INTERVAL_MS);

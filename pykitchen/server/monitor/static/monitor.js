// Keeps a page current. It fetches the page again and swaps the parts that are marked `data-live` and have changed.
// The server has escaped all text, and nothing here builds markup.
"use strict";

const served = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));
let pointerIsDown = false;

function isInUse(part) {
  const selection = getSelection();
  return pointerIsDown || (!selection.isCollapsed && selection.containsNode(part, true));
}

function isAtEnd(box) {
  return box.scrollHeight - box.scrollTop - box.clientHeight < 30;
}

function follow(box) {
  if (box?.dataset.follows === "true") box.scrollTop = box.scrollHeight;
}

function swap(part, fresh) {
  const positions = [...part.querySelectorAll("[data-scrolls]")].map((box) => [box.id, box.scrollLeft, box.scrollTop]);
  const focused = part.contains(document.activeElement) && document.activeElement.getAttribute("href");
  served.set(part.id, fresh.innerHTML);
  part.replaceChildren(...fresh.childNodes);
  for (const [id, left, top] of positions) document.getElementById(id)?.scrollTo(left, top);
  follow(part.querySelector("[data-follows]"));
  if (focused) part.querySelector(`a[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

// A part stays as it is while the user selects in it, or reads further up in the log. False if one had to wait.
function update(page) {
  let isWhole = true;
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const part = document.getElementById(fresh.id);
    const log = part.querySelector("[data-follows=true]");
    if (served.get(part.id) === fresh.innerHTML) continue;
    if (isInUse(part) || (log && !isAtEnd(log))) isWhole = false;
    else swap(part, fresh);
  }
  return isWhole;
}

async function refresh() {
  const answer = await fetch(location.origin + location.pathname + location.search);
  if (!answer.ok) throw new Error(answer.statusText);
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  document.title = page.title;
  if (update(page)) document.body.dataset.refresh = page.body.dataset.refresh;
}

async function keepCurrent() {
  const offline = document.getElementById("offline");
  while (Number(document.body.dataset.refresh)) {
    await new Promise((wake) => setTimeout(wake, 1000 * document.body.dataset.refresh));
    if (document.hidden) continue;
    offline.hidden = await refresh().then(() => true, () => false);
  }
}

addEventListener("pointerdown", () => (pointerIsDown = true));
for (const event of ["pointerup", "pointercancel", "blur"]) addEventListener(event, () => (pointerIsDown = false));
addEventListener("change", (event) => event.target.matches("select, [type=checkbox]") && event.target.form?.submit());

// A second click must not start a second run.
addEventListener("submit", (event) => {
  if (event.target.method === "post") event.submitter.disabled = true;
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

// Where the picture is wider than the screen, it opens on the part that matters.
function centrePicture() {
  const picture = document.getElementById("picture");
  const part = picture?.querySelector(".part.bad .box") ?? picture?.querySelector(".mark, .part.busy .box");
  if (part) picture.scrollLeft = part.getBoundingClientRect().left - picture.clientWidth / 2;
}

centrePicture();
if (!location.hash.startsWith("#line-")) follow(document.querySelector("[data-follows]"));
keepCurrent();

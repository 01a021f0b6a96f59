// @ts-check
// The server renders every page. This keeps one live, replays it, keeps a typed
// dilemma, and catches oversized input before it is sent.
"use strict";

/** @typedef {{id: string, version: string, html: string}} Region */

/** @param {ParentNode} within */
function localiseTimes(within) {
  for (const time of within.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    time.textContent = time.matches(".clock")
      ? moment.toLocaleTimeString("en-GB")
      : moment.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  }
}

/** @param {Region} region */
function update(region) {
  const element = document.getElementById(region.id);
  if (!element || element.dataset.version === region.version) return;
  const focused = element.contains(document.activeElement) ? document.activeElement?.textContent : null;
  element.dataset.version = region.version;
  element.innerHTML = region.html; // escaped by the server's templates
  localiseTimes(element);
  element.querySelector(".step, .advice")?.classList.add("new");
  if (focused === null) return;
  // Focus stays nearby, but never moves to a control that does something else.
  const twin = [...element.querySelectorAll("a, button")].find((control) => control.textContent === focused);
  if (twin instanceof HTMLElement) twin.focus();
  else Object.assign(element, { tabIndex: -1 }).focus();
}

/** @param {string} address */
function follow(address) {
  const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));
  /** @type {EventSource | undefined} */
  let source;
  // A browser has six connections to a server, so a hidden tab gives its own up.
  const connect = () => {
    source?.close();
    if (document.hidden) return;
    const events = (source = new EventSource(address));
    events.onopen = () => (offline.hidden = true);
    events.onerror = () => {
      offline.hidden = false;
      if (events.readyState === EventSource.CLOSED) setTimeout(() => location.reload(), 3000); // refused, not merely down
    };
    events.addEventListener("region", (event) => update(JSON.parse(event.data)));
    events.addEventListener("gone", () => location.reload());
    events.addEventListener("done", () => {
      events.close();
      document.removeEventListener("visibilitychange", connect);
    });
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

/** @type {number | undefined} */
let replaying;

// Once the reader scrolls, a replay leaves the page where it is.
let scrolledByHand = false;
for (const kind of ["wheel", "touchmove"]) addEventListener(kind, () => (scrolledByHand = true), { passive: true });

/**
 * Shows the stored steps one by one, or all at once if it is doing so already. No model is called.
 * @param {Element} button
 */
function replay(button) {
  const parts = [...document.querySelectorAll(".step, .advice")];
  const finish = () => {
    clearInterval(replaying);
    replaying = undefined;
    button.textContent = "Replay";
    document.documentElement.classList.remove("replaying");
    for (const part of parts) part.classList.remove("waiting");
  };
  const next = () => {
    const part = parts.shift();
    part?.classList.replace("waiting", "new");
    if (!scrolledByHand) part?.scrollIntoView({ block: "nearest" });
    if (parts.length === 0) finish();
  };
  if (replaying !== undefined) return finish();
  button.textContent = "Show all";
  document.documentElement.classList.add("replaying");
  scrolledByHand = false;
  for (const part of parts) {
    part.classList.remove("new");
    part.classList.add("waiting");
  }
  replaying = setInterval(next, 1000);
  next();
}

document.documentElement.classList.add("has-script");
localiseTimes(document);

const live = document.querySelector("[data-events]")?.getAttribute("data-events");
if (live) follow(live);

const replayButton = document.querySelector("[data-replay]");
if (replayButton && new URLSearchParams(location.search).has("replay")) replay(replayButton);
document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.matches("[data-replay]")) replay(target);
});

/**
 * Keeps what is typed for as long as the tab is open. Once it is sent, only Back brings it back.
 * @param {HTMLTextAreaElement} field
 */
function keepDraft(field) {
  field.addEventListener("input", () => sessionStorage.setItem("draft", field.value));
  field.form?.addEventListener("submit", () => {
    sessionStorage.setItem("sent", field.value);
    sessionStorage.removeItem("draft");
  });
  addEventListener("pageshow", ({ persisted }) => {
    const visit = /** @type {PerformanceNavigationTiming} */ (performance.getEntriesByType("navigation")[0]);
    const draft = sessionStorage.getItem("draft");
    if (persisted || visit.type === "back_forward") field.value = draft ?? (field.value || sessionStorage.getItem("sent") || "");
    else field.value ||= draft ?? "";
  });
}

const dilemma = document.querySelector("textarea");
dilemma?.addEventListener("input", () => {
  const length = [...dilemma.value.trim()].length;
  const longest = Number(dilemma.dataset.longest);
  dilemma.setCustomValidity(length > longest ? `This has ${length} characters; shorten it to ${longest}.` : "");
});
dilemma?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) dilemma.form?.requestSubmit();
});

// The choices follow from one kind of form to the other.
const choices = document.querySelector(".tabs")?.closest("form");
choices?.addEventListener("change", () => {
  const chosen = new FormData(choices);
  for (const tab of choices.querySelectorAll("a")) {
    const query = new URLSearchParams(tab.search);
    for (const name of ["model", "architecture", "judged"]) {
      if (chosen.has(name)) query.set(name, String(chosen.get(name)));
      else query.delete(name);
    }
    tab.search = query.toString();
  }
});

const file = document.querySelector("input[type=file]");
if (file instanceof HTMLInputElement) {
  file.addEventListener("change", () => {
    file.setCustomValidity((file.files?.[0]?.size ?? 0) > Number(file.dataset.largest) ? "This file is larger than 1 MB; split it." : "");
    file.reportValidity();
  });
}

// A second press would pay for a second consultation.
let sentAt = -Infinity;
document.addEventListener("submit", (event) => {
  if (performance.now() - sentAt < 3000) event.preventDefault();
  else sentAt = performance.now();
});
addEventListener("pageshow", () => (sentAt = -Infinity));

// These come last, since a browser may refuse all storage.
if (dilemma) keepDraft(dilemma);
if (document.querySelector("[data-deleted]")) sessionStorage.removeItem("sent");

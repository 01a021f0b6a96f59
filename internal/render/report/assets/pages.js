// Starts the page that the body names, and brings the reader back to where they were.
"use strict";

const main = document.querySelector("main");
const loadedPages = { trace: tracePage, transcripts: transcriptsPage, failures: failuresPage };

/** @returns {boolean} whether this step of the history had been seen before */
function restoreScroll() {
  const top = history.state?.top;
  if (top !== undefined) scrollTo(0, top);
  return top !== undefined;
}

/** Goes to the element that the address names, or else to the first that it has open. @param {string | null} id */
function land(id) {
  const target = (id && document.getElementById(id)) || document.querySelector("details[id][open]");
  target?.scrollIntoView();
}

async function route() {
  const { hash } = location,
    focused = document.activeElement.closest(".pager a")?.textContent;
  main.ariaBusy = "true";
  const parts = await loadedPages[document.body.dataset.view](address().path).catch((error) => [
    el("h1", {}, "This page cannot be shown"),
    problemView(error),
  ]);
  if (hash !== location.hash) return;
  main.replaceChildren(el("div", {}, parts));
  main.ariaBusy = null;
  document.title = `${main.querySelector("h1").textContent} – trolley report`;
  // Next keeps the focus, so that Enter reads on.
  ([...main.querySelectorAll(".pager a[href]")].find((a) => a.textContent === focused) ?? main).focus({ preventScroll: true });
  if (restoreScroll()) return;
  scrollTo(0, 0);
  land(address().state.get("at"));
}

const goneNotice = el("p", { className: "notice", role: "alert" }, "What this link leads to is not on this page any more.");

/** @type {WeakMap<Element, Promise<void>>} */
const tablesLoading = new WeakMap();

/** @param {HTMLElement} details @returns {Promise<void> | undefined} */
function fillTable(details) {
  if (details.dataset.table && !tablesLoading.has(details)) {
    tablesLoading.set(
      details,
      resultTable(details.dataset.table, details.id)
        .catch(problemView)
        .then((view) => details.append(view)),
    );
  }
  return tablesLoading.get(details);
}

/** For a page of plain HTML, whose path is the id of a heading or of something that folds. */
async function reopen() {
  const { path, state } = address(),
    id = state.get("at") ?? path;
  const open = [...document.querySelectorAll("details[id]")].filter((details) => wasOpen(details.id) || details.id === id);
  if (id && !document.getElementById(id)) main.querySelector("h1").after(goneNotice);
  else goneNotice.remove();
  if (open.length > 0) remember({ open: open.map((details) => details.id).join(",") });
  open.forEach((details) => (details.open = true));
  await Promise.all(open.map(fillTable));
  if (!restoreScroll()) land(id);
  if (document.querySelector("details[id][open]")) rememberOpen();
}

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (!target.isConnected) return;
    // What the reader has just opened is where a copied link lands.
    if (target.open && !wasOpen(target.id)) remember({ at: target.id });
    if (!target.open && address().state.get("at") === target.id) remember({ at: "" });
    rememberOpen();
    if (target.open) fillTable(target);
  },
  true,
);

const rememberScroll = () => main.ariaBusy || history.replaceState({ top: scrollY }, "");
addEventListener("scrollend", rememberScroll);
addEventListener("click", (event) => event.target.closest("a[href]") && rememberScroll());
document.querySelector(".skip").onclick = () => main.focus();

if (document.body.dataset.view in loadedPages) {
  history.scrollRestoration = "manual";
  addEventListener("hashchange", route);
  route();
} else {
  addEventListener("hashchange", reopen);
  addEventListener("load", reopen); // by then the figures have their heights
}

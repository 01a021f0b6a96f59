// What all pages share: loading pieces, making elements, and keeping the reader's place in the address.
// Data only ever becomes text nodes, so no reply can be taken for markup.
"use strict";

const format = 3;
const mostPiecesHeld = 60;

/** A mistake in an address, or a part that the report lacks. Its message is for the reader. */
class Problem extends Error {}

/** @type {Map<string, Promise<any>>} the latest used is last */
const pieces = new Map();
/** @type {WeakMap<Element, string>} what each script of data held */
const delivered = new WeakMap();

/** Each file of data calls this. @param {string} packed */
function piece(packed) {
  delivered.set(document.currentScript, packed);
}

/** Decodes Ascii85 in which v and w stand for the quote and the backslash. @param {string} packed @returns {Uint8Array} */
function unpack(packed) {
  const text = packed.replaceAll("z", "!!!!!"),
    padding = (5 - (text.length % 5)) % 5;
  const digits = new TextEncoder().encode(text + "u".repeat(padding));
  const values = Uint8Array.from({ length: 128 }, (_, code) => code - 33);
  values["v".charCodeAt(0)] = values['"'.charCodeAt(0)];
  values["w".charCodeAt(0)] = values["\\".charCodeAt(0)];
  const bytes = new DataView(new ArrayBuffer((digits.length / 5) * 4));
  for (let group = 0; group < digits.length / 5; group++) {
    let number = 0;
    for (let i = 0; i < 5; i++) number = 85 * number + values[digits[5 * group + i]];
    bytes.setUint32(4 * group, number);
  }
  return new Uint8Array(bytes.buffer, 0, bytes.byteLength - padding);
}

/** @param {string} name @param {"json" | "arrayBuffer"} form @returns {Promise<any>} */
async function fetchPiece(name, form) {
  const script = el("script", { src: `./${name}.js` });
  try {
    await new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror })));
    return await new Response(new Blob([unpack(delivered.get(script))]).stream().pipeThrough(new DecompressionStream("gzip")))[form]();
  } catch {
    pieces.delete(name);
    throw new Problem(`The report has no readable ${name}.js. Check the address, or run "make all" again.`);
  } finally {
    script.remove();
  }
}

/** @param {string} name @param {"json" | "arrayBuffer"} [form] @returns {Promise<any>} */
function load(name, form = "json") {
  const loading = pieces.get(name) ?? fetchPiece(name, form);
  pieces.delete(name);
  pieces.set(name, loading);
  if (pieces.size > mostPiecesHeld) pieces.delete(pieces.keys().next().value);
  return loading;
}

/** @typedef {{name: string, contents: any, warning: string}} Study */

/** @param {string} name @returns {Promise<Study>} */
async function openStudy(name) {
  const links = [...document.querySelectorAll("nav [data-study]")],
    link = links.find((a) => a.dataset.study === name);
  if (!link) throw new Problem(name ? `The report has no study "${name}".` : "This address names no study.");
  links.forEach((a) => (a.ariaCurrent = a === link ? "true" : null));
  const contents = await load(`${name}/contents`);
  if (contents.format !== format) throw new Problem(`Another release of trolley wrote this part. Run "make all" again.`);
  return { name, contents, warning: link.dataset.warning };
}

/** @param {string} tag @param {object} properties @param {...any} children @returns {HTMLElement} */
function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

/** @param {number} n @param {string} noun @param {string} [plural] @returns {string} */
const count = (n, noun, plural = noun + "s") => `${n.toLocaleString("en")} ${n === 1 ? noun : plural}`;

/** @param {string} name such as "out_of-range" @returns {string} */
const inWords = (name) => name.replace(/[_-]/g, " ").replace(/^./, (letter) => letter.toUpperCase());

/** @param {string} text @param {number} most @returns {string} */
const clip = (text, most) => (text.length > most ? text.slice(0, most) + "…" : text);

/** @param {boolean} isSimulated @returns {HTMLElement | false} */
const simulatedTag = (isSimulated) => isSimulated && el("span", { className: "tag simulated" }, "Simulated");

/** Pairs with an empty value are left out. @param {[string, any][]} pairs @param {string} [className] @returns {HTMLElement} */
function facts(pairs, className = "") {
  return el(
    "dl",
    { className },
    pairs.filter(([, value]) => value).map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))),
  );
}

/**
 * The way back, the heading, and any warning.
 * @param {Study} study @param {string} title @param {...[string, string]} crumbs @returns {any[]}
 */
function pageHead(study, title, ...crumbs) {
  const links = [[study.contents.title, `study-${study.name}.html`], ...crumbs].map(([text, href]) => [el("a", { href }, text), " › "]);
  return [
    el("p", { className: "small crumbs" }, links),
    el("h1", {}, title),
    study.warning && el("p", { className: "notice" }, study.warning),
  ];
}

// An address is #PATH?STATE. The state holds filters, pages, what is open, and under "at" the element to land on.

/** @returns {{path: string, state: URLSearchParams}} */
function address() {
  const [path, ...query] = location.hash.slice(1).split("?");
  return { path, state: new URLSearchParams(query.join("?")) };
}

/** @param {string} path @param {URLSearchParams} state @returns {string} */
const hashOf = (path, state) => `#${path}${String(state) && "?" + state}`;

/** Changes the state without a step in the history. An empty value is removed. @param {Record<string, string>} changes */
function remember(changes) {
  const { path, state } = address();
  for (const [name, value] of Object.entries(changes)) {
    if (value) state.set(name, value);
    else state.delete(name);
  }
  history.replaceState(history.state, "", hashOf(path, state));
}

/** @param {string} id @returns {boolean} */
const wasOpen = (id) => (address().state.get("open") ?? "").split(",").includes(id);

function rememberOpen() {
  remember({ open: [...document.querySelectorAll("details[id][open]")].map((details) => details.id).join(",") });
}

/**
 * Shows one page of a list at a time, and keeps its number in the address.
 * @param {string} name in the state @param {number} total @param {number} size
 * @param {(places: number[]) => Promise<any>} show @returns {Promise<HTMLElement>}
 */
async function paged(name, total, size, show) {
  const pages = Math.max(1, Math.ceil(total / size)),
    body = el("div", {});
  const within = (/** @type {any} */ wanted) => Math.min(pages, Math.max(1, Math.round(Number(wanted)) || 1));
  let page = within(address().state.get(name));
  const draw = async () => {
    const asked = page,
      first = (page - 1) * size;
    number.value = page;
    previous.ariaDisabled = String(page === 1);
    next.ariaDisabled = String(page === pages);
    const shown = await show(Array.from({ length: Math.min(size, total - first) }, (_, i) => first + i));
    if (asked === page) body.replaceChildren(el("div", {}, shown));
  };
  const turn = async (/** @type {any} */ to) => {
    page = within(to);
    remember({ [name]: page > 1 ? String(page) : "" });
    await draw().catch((error) => body.replaceChildren(problemView(error)));
    if (body.getBoundingClientRect().top < 0) body.scrollIntoView();
  };
  const number = el("input", { type: "number", min: 1, max: pages, ariaLabel: "Page", onchange: () => turn(number.value) });
  const previous = el("button", { onclick: () => turn(page - 1) }, "Previous"),
    next = el("button", { onclick: () => turn(page + 1) }, "Next");
  await draw();
  return el("div", {}, body, pages > 1 && el("p", { className: "pager" }, previous, number, `of ${count(pages, "page")}`, next));
}

/**
 * From a folder, a browser ignores a link's wish to download, and opens the file. So its piece is saved in its place.
 * @param {MouseEvent} event
 */
async function saveDownload(event) {
  const link = event.target.closest("a[download]"),
    file = link?.getAttribute("href");
  if (!link || location.protocol !== "file:" || /\.(xlsx|gz)$/.test(file)) return;
  event.preventDefault();
  try {
    const blob = new Blob([await fetchPiece(file, "arrayBuffer")], { type: "application/octet-stream" });
    el("a", { href: URL.createObjectURL(blob), download: file.split("/").at(-1) }).click();
  } catch (error) {
    link.parentElement.after(problemView(error));
  }
}
addEventListener("click", saveDownload);

/** Any other error is a fault of these scripts, and goes to the console too. @param {Error} error @returns {HTMLElement} */
function problemView(error) {
  if (!(error instanceof Problem)) reportError(error);
  return el("p", { className: "notice", role: "alert" }, error.message, " ", el("a", { href: "index.html" }, "Go to the scorecard"));
}

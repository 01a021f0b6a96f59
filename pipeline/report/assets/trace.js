// Shows #STUDY/TABLE (its rows), #STUDY/TABLE/ROW (a row's lineage) and
// #STUDY/TABLE/ROW/OBSERVATIONS/N (an observation's calls). Data only ever
// becomes text nodes, so no reply can be taken for markup.
"use strict";

const pageSize = 25;

/** @type {Map<string, Promise<any>>} */
const pieces = new Map();
/** @type {Map<string, (packed: string) => void>} */
const awaited = new Map();

/** Each file of data calls this. @param {string} name @param {string} packed */
function piece(name, packed) {
  awaited.get(name)?.(packed);
}

/** @param {string} name @returns {Promise<any>} */
function load(name) {
  if (!pieces.has(name)) {
    pieces.set(name, new Promise((resolve, reject) => {
      awaited.set(name, resolve);
      const onerror = () => reject(new Error(`The report has no ${name}.js. Run "make all", and start from the index.`));
      document.head.append(el("script", { src: `./${name}.js`, onerror }));
    }).then((packed) => {
      const bytes = Uint8Array.from(atob(packed), (c) => c.charCodeAt(0));
      return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
    }));
  }
  return pieces.get(name);
}

/** @param {string} tag @param {object} properties @param {...any} children @returns {HTMLElement} */
function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(2).filter((child) => child || child === 0));
  return element;
}

/** @param {number} n @param {string} noun @returns {string} */
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} source @returns {HTMLElement | false} */
const mark = (source) => source === "simulated" && el("p", { className: "notice" }, "Simulated data, not a finding.");

/** Pairs with an empty value are left out. @param {[string, string][]} pairs @returns {HTMLElement} */
function facts(pairs) {
  return el("dl", {}, pairs.filter(([, value]) => value).map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));
}

/** Turns "1-3,7" into places from 0. @param {string} ranges @returns {number[]} */
function expand(ranges) {
  return (ranges ? ranges.split(",") : []).flatMap((range) => {
    const [first, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, i) => first - 1 + i);
  });
}

/**
 * A table that shows one page of its rows at a time.
 * @param {string[]} columns @param {number} total @param {number} size
 * @param {(i: number) => Promise<any[]>} cellsOf @returns {Promise<HTMLElement>}
 */
async function pagedTable(columns, total, size, cellsOf) {
  const body = el("tbody", {});
  const pages = Math.ceil(total / size);
  const number = el("input", { type: "number", min: 1, max: pages, value: 1, ariaLabel: "Page", onchange: () => turn(0) });
  const turn = async (/** @type {number} */ by) => {
    const page = Math.min(pages, Math.max(1, Math.round(Number(number.value)) + by));
    const first = (page - 1) * size;
    number.value = page;
    const rows = await Promise.all(Array.from({ length: Math.min(size, total - first) }, (_, i) => cellsOf(first + i)));
    const clip = (/** @type {any} */ cell) => typeof cell === "string" && cell.length > 60 ? cell.slice(0, 60) + "…" : cell;
    if (Number(number.value) === page) {
      body.replaceChildren(...rows.map((cells) => el("tr", {}, cells.map((cell) => el("td", {}, clip(cell))))));
    }
  };
  if (total > 0) await turn(0);
  return el("div", {},
    el("div", { className: "scroll" }, el("table", {}, el("thead", {}, el("tr", {}, columns.map((name) => el("th", {}, name)))), body)),
    pages > 1 && el("p", { className: "pager" },
      el("button", { onclick: () => turn(-1) }, "Previous"), number, `of ${count(pages, "page")}`, el("button", { onclick: () => turn(1) }, "Next")));
}

/** @typedef {{study: string, contents: any, table: any, link: string}} Place */

/** @param {Place} at @param {string} name @param {number} i @returns {Promise<Record<string, any>>} */
async function observation({ study, contents }, name, i) {
  const rows = await load(`${study}/observations/${name}-${Math.floor(i / contents.observationsInPiece)}`);
  return Object.fromEntries(rows[i % contents.observationsInPiece].map((cell, j) => [contents.columns[name][j], cell]));
}

/** @param {Place} at @returns {Promise<any[]>} */
async function tableView({ table, link }) {
  const cellsOf = async (/** @type {number} */ i) => [el("a", { href: `${link}/${i}` }, "Trace"), ...table.rows[i].cells, table.rows[i].note];
  return [el("h1", {}, table.caption), mark(table.source), el("p", {}, table.method),
    await pagedTable(["", ...table.columns.map((c) => c.name), "note"], table.rows.length, 4 * pageSize, cellsOf)];
}

/** @param {Place} at @param {string} link @param {string} name @param {string} heading @param {string} ranges @returns {Promise<any[]>} */
async function observationList(at, link, name, heading, ranges) {
  const rows = expand(ranges);
  const columns = (at.contents.columns[name] ?? []).filter((column) => !["calls", "origin", "source"].includes(column));
  const cellsOf = async (/** @type {number} */ i) => {
    const row = await observation(at, name, rows[i]);
    const label = row.calls.length > 0 ? count(row.calls.length, "call") : row.origin || "Open";
    return [el("a", { href: `${link}/${name}/${rows[i]}`, className: "observation" }, label), ...columns.map((column) => row[column])];
  };
  return [el("h3", {}, `${count(rows.length, "row")} ${heading}`), rows.length > 0 && await pagedTable(["From", ...columns], rows.length, pageSize, cellsOf)];
}

/** @param {Place} at @param {number} number @returns {Promise<any[]>} */
async function rowView(at, number) {
  const { table, contents } = at, row = table.rows[number], link = `${at.link}/${number}`;
  const parts = [
    el("h1", {}, table.caption), mark(table.source),
    facts([...table.columns.map((c, j) => [c.name, row.cells[j] || "–"]), ["note", row.note]]),
    el("h2", {}, "Method"), el("p", {}, table.method), facts(Object.entries(row.settings ?? {})), el("pre", {}, row.command),
  ];
  for (const selection of row.observations) {
    parts.push(el("h2", {}, "From the table ", el("code", {}, selection.table)),
      selection.scope && el("p", { className: "small" }, "Where " + selection.scope.join("; ")),
      await observationList(at, link, selection.table, "used", selection.used));
    for (const { reason, rows } of selection.excluded ?? []) {
      parts.push(await observationList(at, link, selection.table, "excluded: " + reason, rows));
    }
  }
  const sources = contents.sources ?? [];
  return [...parts, el("details", {}, el("summary", {}, `${count(sources.length, "source file")}, with SHA-256`), facts(sources.map((f) => [f.path, f.sha256])))];
}

/** @param {string} speaker @param {string} text @returns {HTMLElement} */
const message = (speaker, text) => el("div", { className: `message ${speaker === "reply" ? "reply" : ""}` }, el("b", {}, speaker), el("div", { dir: "auto" }, text));

/** @param {any} call @param {boolean} isLast @returns {HTMLElement} */
function callView(call, isLast) {
  if (!call) return el("p", {}, "A call is missing from this workspace's journal.");
  const { request, reply, read } = call;
  const sent = [...(request.messages ?? []).map((m) => message(m.role, m.content)), ...(request.embed ?? []).map((text) => message("to embed", text))];
  const place = Object.entries(call.at ?? {}).map((pair) => pair.join(" ")).join(", ");
  const outcome = read.cause ? `Not used: ${read.cause}. ${read.detail ?? ""}` : `Read as ${JSON.stringify(read.value ?? null).slice(0, 300)}`;
  return el("article", {},
    el("h3", {}, `${call.step}, attempt ${call.attempt}: ${request.provider}/${request.model}`),
    el("p", { className: "small" }, place),
    el("details", { open: isLast }, el("summary", {}, `What it was sent (${count(sent.length, "message")})`), sent),
    reply.reasoning && el("details", {}, el("summary", {}, "Its reasoning"), message("reasoning", reply.reasoning)),
    request.embed ? el("details", {}, el("summary", {}, "Its vectors"), message("reply", reply.text)) : message("reply", reply.text),
    el("p", { className: read.cause ? "notice" : "small" }, outcome),
    el("p", { className: "small" }, `Ending: ${reply.ending}. ${reply.usage.input} tokens in, ${reply.usage.output} out. `, el("code", {}, `trolley show ${call.key}`)));
}

/** @param {Place} at @param {string} name @param {number} number @returns {Promise<any[]>} */
async function transcriptView(at, name, number) {
  const { calls: places, ...row } = await observation(at, name, number);
  const size = at.contents.callsInPiece;
  const calls = await Promise.all(places.map(async (i) => (await load(`${at.study}/calls/${Math.floor(i / size)}`))[i % size]));
  return [el("h1", {}, `Row ${number + 1} of ${name}`), mark(row.source), facts(Object.entries(row)),
    calls.length > 0 ? el("h2", {}, `From ${count(calls.length, "call")}`) : el("p", {}, row.origin ? `It was imported from ${row.origin}.` : "It is a stimulus, and comes from no call."),
    calls.map((call, i) => callView(call, i === calls.length - 1))];
}

async function route() {
  const address = location.hash, main = document.querySelector("main");
  let parts;
  try {
    const [, study, name, row, observations, number] = address.match(/^#([\w-]+)\/([\w-]+)(?:\/(\d+)(?:\/([\w-]+)\/(\d+))?)?$/) ?? [];
    if (!study) throw new Error("This address names no result. Start from the index.");
    const at = { study, contents: await load(`${study}/contents`), table: await load(`${study}/results/${name}`), link: `#${study}/${name}` };
    if (row && !at.table.rows[row]) throw new Error("The table has no such row. Start from the index.");
    const crumbs = el("p", { className: "small" }, el("a", { href: `index.html#${study}` }, at.contents.title), " › ", el("a", { href: at.link }, name),
      observations && [" › ", el("a", { href: `${at.link}/${row}` }, `row ${Number(row) + 1}`)]);
    parts = [crumbs, ...await (observations ? transcriptView(at, observations, Number(number)) : row ? rowView(at, Number(row)) : tableView(at))];
    document.title = `${study}/${name} – trolley report`;
  } catch (error) {
    parts = [el("p", { className: "notice" }, error.message)];
  }
  if (address === location.hash) {
    main.replaceChildren(el("div", {}, ...parts));
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

addEventListener("hashchange", route);
route();

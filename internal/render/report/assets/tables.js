// trace.html shows #STUDY/TABLE (its rows), #STUDY/TABLE/ROW (a row's lineage) and
// #STUDY/TABLE/ROW/OBSERVATIONS/ID (an observation's calls). ROW gives the row's keys, as in claim=a&model=b.
"use strict";

const rowsOnPage = 50,
  observationsOnPage = 20;

/** The key of an observation's ID, which no column can have. */
const observationID = Symbol("id");

/** @typedef {{name: string, heading: string, format: string}} Column */
/** @typedef {{href: string, keys: string[], cells: string[]}} Row */

/**
 * A table whose keys stay in view, as one cell that links onward.
 * @param {string[]} keys @param {Column[]} columns @param {Row[]} rows @returns {HTMLElement}
 */
function dataTable(keys, columns, rows) {
  const longest = (/** @type {number} */ j) => Math.max(keys[j].length, ...rows.map((row) => row.keys[j].length));
  const widths = keys.map((_, j) => Math.min(26, longest(j)) + 2);
  const keyCells = (/** @type {string[]} */ texts) =>
    texts.map((text, j) => {
      const span = el("span", { className: "part" }, text, " ");
      span.style.setProperty("--width", `${widths[j] * 0.48}rem`);
      return span;
    });
  const classOf = (/** @type {Column} */ column, /** @type {string} */ text) => {
    if (column.format !== "text") return "number";
    return text.length > 40 ? "wrap" : "";
  };
  return el(
    "div",
    { className: "scroll", tabIndex: 0 },
    el(
      "table",
      { className: "data" },
      el(
        "thead",
        {},
        el(
          "tr",
          {},
          el("th", {}, keyCells(keys)),
          columns.map((c) => el("th", { className: classOf(c, ""), title: c.name }, c.heading)),
        ),
      ),
      el(
        "tbody",
        {},
        rows.map((row) =>
          el(
            "tr",
            {},
            el("th", { scope: "row" }, el("a", { href: row.href }, keyCells(row.keys))),
            row.cells.map((text, j) => el("td", { className: classOf(columns[j], text) }, clip(text, 240))),
          ),
        ),
      ),
    ),
  );
}

/** @param {string} path STUDY/TABLE @returns {Promise<any>} */
const loadTable = (path) => load(path.replace("/", "/results/"));

/** @param {string} path STUDY/TABLE @param {string} stateName @returns {Promise<HTMLElement>} */
async function resultTable(path, stateName) {
  const table = await loadTable(path),
    isKey = (/** @type {any} */ _, /** @type {number} */ j) => table.columns[j].format === "key";
  const isValue = (/** @type {any} */ _, /** @type {number} */ j) => !isKey(_, j);
  const keys = table.columns.filter(isKey).map((c) => c.heading),
    hasNotes = table.rows.some((row) => row.note);
  const columns = [...table.columns.filter(isValue), ...(hasNotes ? [{ name: "note", heading: "Note", format: "text" }] : [])];
  return paged(stateName, table.rows.length, rowsOnPage, async (places) =>
    dataTable(
      keys.length > 0 ? keys : ["Row"],
      columns,
      places.map((i) => {
        const { id, cells, note } = table.rows[i];
        return {
          href: `trace.html#${path}/${id}`,
          keys: keys.length > 0 ? cells.filter(isKey) : [String(i + 1)],
          cells: [...cells.filter(isValue), ...(hasNotes ? [note] : [])],
        };
      }),
    ),
  );
}

/** Turns "1-3,7" into places from 0. @param {string} ranges @returns {number[]} */
function expand(ranges) {
  return (ranges ? ranges.split(",") : []).flatMap((range) => {
    const [first, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, i) => first - 1 + i);
  });
}

/** @param {Study} study @param {string} name @param {number} i @returns {Promise<Record<string, any>>} */
async function observation(study, name, i) {
  const size = study.contents.observationsInPiece;
  const cells = (await load(`${study.name}/observations/${name}-${Math.floor(i / size)}`))[i % size];
  const values = Object.fromEntries(study.contents.columns[name].map((column, j) => [column.name, cells[j]]));
  return { calls: [], ...values, [observationID]: cells.at(-1) };
}

/**
 * Finds one of the observations behind a result. The address says where it last was, which spares loading the others.
 * @param {Study} study @param {any} row @param {string} name @param {string} id @returns {Promise<number>}
 */
async function placeOfObservation(study, row, name, id) {
  const places = (row.observations ?? [])
    .filter((selection) => selection.table === name)
    .flatMap((selection) => [selection.used, ...(selection.excluded ?? []).map(({ rows }) => rows)])
    .flatMap(expand);
  const last = Number(address().state.get("was"));
  for (const place of places.includes(last) ? [last, ...places] : places) {
    if ((await observation(study, name, place))[observationID] === id) return place;
  }
  throw new Problem("This result rests on no such observation. It may have changed or gone since the link was made.");
}

/** @param {Study} study @param {string} name @returns {Column[]} */
const observedColumns = (study, name) =>
  (study.contents.columns[name] ?? []).filter((c) => !["calls", "origin", "source"].includes(c.name));

/**
 * @param {Study} study @param {string} link @param {string} name
 * @param {string} heading @param {string} ranges @param {string} stateName
 */
async function observationList(study, link, name, heading, ranges, stateName) {
  const rows = expand(ranges),
    columns = observedColumns(study, name);
  const rowOf = async (/** @type {number} */ i) => {
    const row = await observation(study, name, rows[i]);
    const from = row.calls.length > 0 ? count(row.calls.length, "call") : row.origin || "Open";
    return { href: `${link}/${name}/${row[observationID]}?was=${rows[i]}`, keys: [from], cells: columns.map((c) => row[c.name]) };
  };
  const show = async (/** @type {number[]} */ places) => dataTable(["From"], columns, await Promise.all(places.map(rowOf)));
  return [
    el("h3", {}, `${count(rows.length, "row")} ${heading}`),
    rows.length > 0 && (await paged(stateName, rows.length, observationsOnPage, show)),
  ];
}

/** @param {any} table @param {any} row @returns {string} */
function rowTitle(table, row) {
  const statement = row.cells[table.columns.findIndex((c) => c.name === "statement")];
  const keys = row.cells.filter((_, j) => table.columns[j].format === "key" && !(statement && table.columns[j].name === "claim"));
  return [statement, keys.join(" · ")].filter(Boolean).join(": ") || table.caption;
}

/** @param {Study} study @param {any} table @param {any} row @param {string} link @returns {Promise<any[]>} */
async function lineageView(study, table, row, link) {
  const values = table.columns.map((c, j) => [c.heading, row.cells[j]]).filter(([, text]) => text !== "–");
  const isLong = (/** @type {string[]} */ [, text]) => text.length > 30;
  const parts = [
    facts(
      values.filter((pair) => !isLong(pair)),
      "values",
    ),
    facts([["Data", simulatedTag(table.simulated)], ...values.filter(isLong), ["Note", row.note]]),
    el("h2", {}, "Method"),
    el("p", {}, table.method),
    facts(Object.entries(row.settings)),
    el("pre", {}, row.command),
  ];
  let lists = 0;
  for (const selection of row.observations ?? []) {
    const list = (/** @type {string} */ heading, /** @type {string} */ rows) =>
      observationList(study, link, selection.table, heading, rows, `list${++lists}`);
    parts.push(
      el("h2", {}, `From the table of ${inWords(selection.table).toLowerCase()}`),
      selection.scope && el("p", { className: "small" }, "Where " + selection.scope.join("; ")),
      await list("used", selection.used),
    );
    for (const { reason, rows } of selection.excluded ?? []) parts.push(await list("excluded: " + reason, rows));
  }
  const sources = study.contents.sources ?? [];
  return [
    ...parts,
    el(
      "details",
      { id: "sources", open: wasOpen("sources") },
      el("summary", {}, `${count(sources.length, "source file")}, with SHA-256`),
      facts(sources.map((f) => [f.path, f.sha256])),
    ),
  ];
}

/** @param {Study} study @param {string} name @param {number} number @returns {Promise<any[]>} */
async function observationView(study, name, number) {
  const row = await observation(study, name, number),
    values = facts(
      observedColumns(study, name).map((c) => [c.heading, row[c.name]]),
      "values",
    );
  if (row.calls.length === 0) {
    return [values, el("p", {}, row.origin ? `It was imported from ${row.origin}.` : "It is a stimulus, and comes from no call.")];
  }
  const calls = await Promise.all(row.calls.map(async (place) => ({ ...(await loadCall(study, place)), verbatim: true })));
  const firstIn = (/** @type {Conversation} */ c) => calls.find(({ place }) => place >= c.first && place < c.first + c.calls);
  const links = (await load(`${study.name}/conversations`))
    .filter(firstIn)
    .map((c, i, all) =>
      el(
        "a",
        { href: turnAddress(study, c, firstIn(c)) },
        all.length > 1 ? `Conversation ${i + 1}: ${titleOf(c)}` : "Read the whole conversation",
      ),
    );
  return [
    values,
    el("h2", {}, `From ${count(calls.length, "call")}`),
    el("p", { className: "onward" }, links),
    turnsView(study, calls, ""),
  ];
}

/** @param {string} path @returns {Promise<any[]>} */
async function tracePage(path) {
  const [, studyName, name, rowID, observations, id] = path.match(/^([\w-]+)\/([\w-]+)(?:\/([^/]+)(?:\/([\w-]+)\/([^/]+))?)?$/) ?? [];
  if (!studyName) throw new Problem("This address names no result.");
  const study = await openStudy(studyName);
  if (!study.contents.tables.includes(name)) throw new Problem(`The study has no table "${name}". It may have gone since the link was made.`);
  const tablePath = `${studyName}/${name}`,
    table = await loadTable(tablePath);
  if (!rowID) {
    const downloads = table.downloads.map((file) => [" ", el("a", { href: file.address, download: "" }, file.name)]);
    return [
      pageHead(study, table.caption),
      el("p", {}, simulatedTag(table.simulated), " ", table.method),
      el("p", { className: "downloads" }, "Download", downloads),
      await resultTable(tablePath, "page"),
    ];
  }
  const row = table.rows.find((/** @type {any} */ other) => other.id === rowID),
    link = `#${tablePath}/${rowID}`,
    toTable = [table.caption, `#${tablePath}`];
  if (!row) {
    const keys = [...new URLSearchParams(rowID)].map((pair) => pair.join(" ").trim()).join(", ");
    throw new Problem(`The table has no such row (${keys}). It may have been renamed or removed since the link was made.`);
  }
  if (!observations) return [pageHead(study, rowTitle(table, row), toTable), await lineageView(study, table, row, link)];
  const place = await placeOfObservation(study, row, observations, id);
  return [
    pageHead(study, `Row ${place + 1} of the ${inWords(observations).toLowerCase()}`, toTable, [rowTitle(table, row), link]),
    await observationView(study, observations, place),
  ];
}

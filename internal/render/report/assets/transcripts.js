// transcripts.html shows #STUDY (its conversations) and #STUDY/ID (one of them). failures.html shows #STUDY.
"use strict";

const entriesOnPage = 20;

/**
 * @typedef {{id: string, first: number, calls: number, kind: string, model: string, condition: string, item: string,
 *   at: [string, string][], outcomes?: string[], failures?: any[]}} Conversation
 * @typedef {{name: string, title: string, valuesOf: (entry: any) => string[], label?: (value: string) => string}} Filter
 */

/** @param {string} name @param {string} title @param {(value: string) => string} [label] @returns {Filter} */
const filterOn = (name, title, label) => ({ name, title, label, valuesOf: (entry) => [entry[name]] });

const placeFilters = [filterOn("model", "Model"), filterOn("condition", "Condition"), filterOn("item", "Item")];
const conversationFilters = [
  ...placeFilters,
  {
    name: "outcome",
    title: "Outcome",
    valuesOf: (c) => c.outcomes ?? ["accepted"],
    label: (value) => outcomes[value] ?? "Every reply accepted",
  },
  filterOn("kind", "Role"),
];
const failureFilters = [...placeFilters, filterOn("outcome", "Outcome", (value) => outcomes[value]), filterOn("cause", "Cause", inWords)];

/** @param {Conversation} c @returns {string} */
const titleOf = (c) => [c.item, c.condition].filter(Boolean).join(" · ") || c.kind;

/** @param {any[]} entries @param {Filter[]} filters @param {URLSearchParams} state @returns {any[]} */
function filtered(entries, filters, state) {
  const chosen = filters.filter((filter) => state.get(filter.name));
  return entries.filter((entry) => chosen.every((filter) => filter.valuesOf(entry).includes(state.get(filter.name))));
}

/** @param {Filter} filter @param {any[]} entries @returns {HTMLElement | false} */
function filterView(filter, entries) {
  const chosen = address().state.get(filter.name) ?? "";
  const values = [...new Set([...entries.flatMap(filter.valuesOf), chosen])]
    .filter(Boolean)
    .sort(new Intl.Collator("en", { numeric: true }).compare);
  return (
    values.length > 0 &&
    el(
      "label",
      {},
      filter.title,
      el(
        "select",
        { name: filter.name },
        el("option", { value: "" }, "All"),
        values.map((value) => el("option", { value, selected: value === chosen }, filter.label?.(value) ?? value)),
      ),
    )
  );
}

/**
 * A list with filters and a search, all kept in the address.
 * @param {Study} study @param {any[]} entries @param {Filter[]} filters @param {(n: number) => string} counted
 * @param {(entry: any, search: string) => Promise<any>} entryView @returns {Promise<any[]>}
 */
async function browser(study, entries, filters, counted, entryView) {
  const status = el("p", { className: "small", role: "status" }),
    results = el("div", {}),
    { path } = address();
  let latest = 0;
  const draw = async () => {
    const { state } = address(),
      search = state.get("search") ?? "",
      mine = ++latest,
      isStale = () => mine !== latest || address().path !== path;
    const chosen = filtered(entries, filters, state);
    const found = await matching(
      study,
      chosen,
      search,
      isStale,
      (share) => (status.textContent = `Searching ${counted(chosen.length)}… ${Math.floor(100 * share)}%`),
    );
    const show = (/** @type {number[]} */ places) => Promise.all(places.map((i) => entryView(found[i], search)));
    const list = await paged("page", found.length, entriesOnPage, show);
    if (isStale()) return;
    status.textContent =
      found.length === entries.length ? counted(found.length) : `${found.length.toLocaleString("en")} of ${counted(entries.length)}`;
    results.replaceChildren(list);
  };
  const redraw = () => draw().catch((error) => results.replaceChildren(problemView(error)));
  const apply = (/** @type {Event} */ event) => {
    event.preventDefault();
    remember({ ...Object.fromEntries(new FormData(form)), page: "" });
    redraw();
  };
  const search = el("input", { type: "search", name: "search", value: address().state.get("search") ?? "" });
  // The clear button empties the field without a change event.
  search.oninput = (event) => search.value === "" && address().state.has("search") && apply(event);
  const form = el(
    "form",
    { className: "filters", onchange: apply, onsubmit: apply },
    filters.map((filter) => filterView(filter, entries)),
    el("label", { className: "search" }, "Search prompts and replies", search),
  );
  // A long search shows its progress in the page.
  await Promise.race([redraw(), new Promise((resolve) => search.value && setTimeout(resolve, 300))]);
  return [form, status, results];
}

/** @param {Study} study @param {Conversation} c @returns {Promise<any[]>} */
const callsOf = (study, c) => Promise.all(Array.from({ length: c.calls }, (_, i) => loadCall(study, c.first + i)));

/** The filters and the search go along to a conversation, for its Previous and Next. @param {string} path @returns {string} */
function withFilters(path) {
  const { state } = address();
  state.delete("page");
  state.delete("open");
  state.delete("at");
  return hashOf(path, state);
}

/** The start of the first reply, or the words around a match. @param {any[]} calls @param {string} search @returns {string} */
function excerpt(calls, search) {
  const replies = calls
    .filter((call) => call.reply && !call.under && call.outcome !== "repeated")
    .map((call) => valueText(fieldsOf(call.reply)?.map(([, value]) => value) ?? call.reply));
  const texts = search
    ? [...replies, ...calls.flatMap((call) => [call.unescaped ?? "", call.reply ?? "", ...call.sent.map((message) => message.text)])]
    : replies;
  const text = texts.find((text) => patternOf(search).test(text)) ?? "",
    start = Math.max(0, text.search(patternOf(search)) - 80);
  return (
    (start > 0 ? "…" : "") +
    clip(
      text
        .slice(start, start + 400)
        .replace(/\s+/g, " ")
        .trim(),
      220,
    )
  );
}

/** @param {Study} study @param {Conversation} c @param {string} search @returns {Promise<HTMLElement>} */
async function conversationEntry(study, c, search) {
  const about = [c.model, ...c.at.map(([name, value]) => `${name.toLowerCase()} ${clip(value, 24)}`), count(c.calls, "reply", "replies")];
  return el(
    "div",
    { className: "entry" },
    el("a", { href: withFilters(`${study.name}/${c.id}`) }, titleOf(c)),
    " ",
    el("span", { className: "small" }, about.join(" · ")),
    (c.outcomes ?? []).map((outcome) => [" ", el("span", { className: "tag" }, outcomes[outcome])]),
    prose(excerpt(await callsOf(study, c), search), search),
  );
}

/** @param {Study} study @param {Conversation[]} all @param {Conversation} c @returns {Promise<any[]>} */
async function conversationView(study, all, c) {
  const { path, state } = address(),
    search = state.get("search") ?? "";
  const steps = [el("p", { className: "pager" }), el("p", { className: "pager" })];
  const head = pageHead(study, titleOf(c), ["Transcripts", withFilters(study.name)]);
  const stepping = matching(study, filtered(all, conversationFilters, state), search, () => address().path !== path).then(
    (list) => {
      const at = list.indexOf(c);
      if (at < 0) return;
      const step = (/** @type {string} */ text, /** @type {Conversation | undefined} */ to) =>
        el("a", { className: "button", ...(to ? { href: withFilters(`${study.name}/${to.id}`) } : { ariaDisabled: "true" }) }, text);
      const place = `${(at + 1).toLocaleString("en")} of ${count(list.length, "conversation")}`;
      steps.forEach((pager) => pager.append(step("Previous", list[at - 1]), place, step("Next", list[at + 1])));
    },
    (error) => steps[0].replaceWith(problemView(error)),
  );
  if (!search) await stepping; // a search may be long, and the text need not wait for it
  const calls = await callsOf(study, c),
    isGone = state.get("at")?.startsWith("turn-") && !calls.some(isSought);
  return [
    head,
    isGone && el("p", { className: "notice", role: "alert" }, "The reply that this link leads to is not in this conversation any more."),
    facts([["Model", c.model], ...c.at], "values"),
    steps[0],
    turnsView(study, calls, search),
    steps[1],
  ];
}

/** @param {string} path @returns {Promise<any[]>} */
async function transcriptsPage(path) {
  const [name, id] = path.split("/"),
    study = await openStudy(name),
    all = await load(`${name}/conversations`);
  if (id) {
    const conversation = all.find((c) => c.id === id);
    if (!conversation) throw new Problem("This run has no such conversation. The link may be to another run's report.");
    return conversationView(study, all, conversation);
  }
  return [
    pageHead(study, "Transcripts"),
    await browser(
      study,
      all,
      conversationFilters,
      (n) => count(n, "conversation"),
      (c, search) => conversationEntry(study, c, search),
    ),
  ];
}

/** @param {string} path @returns {Promise<any[]>} */
async function failuresPage(path) {
  const study = await openStudy(path),
    all = await load(`${path}/conversations`);
  const failures = all.flatMap((c) => (c.failures ?? []).map((failure) => ({ ...c, ...failure, first: failure.place, calls: 1 })));
  const entry = async (/** @type {any} */ failure, /** @type {string} */ search) => {
    const call = await loadCall(study, failure.place);
    return el(
      "div",
      { className: "entry talk" },
      el("a", { href: turnAddress(study, failure, call) }, titleOf(failure)),
      " ",
      el("span", { className: "small" }, call.section),
      turnView(study, call, search),
    );
  };
  return [
    pageHead(study, "Failed replies"),
    await browser(study, failures, failureFilters, (n) => count(n, "failed reply", "failed replies"), entry),
  ];
}

// Shows calls: who spoke, what they said, and what became of it.
"use strict";

const longestOpenPrompt = 1500;

/** What can become of a reply, other than being accepted. */
const outcomes = {
  repeated: "Asked again",
  missing: "Left missing",
  kept: "Cut off, but used",
  extracted: "Read by a judge",
  restated: "Restated by the model",
  rejected: "Judge's reading rejected",
};

/** Returns a call with its texts put together. @param {Study} study @param {number} place @returns {Promise<any>} */
async function loadCall(study, place) {
  const size = study.contents.callsInPiece,
    { lines, calls } = await load(`${study.name}/calls/${Math.floor(place / size)}`);
  const call = calls[place % size],
    text = (/** @type {number[] | undefined} */ places) => places?.map((i) => lines[i]).join("\n");
  return {
    ...call,
    place,
    reply: text(call.reply),
    unescaped: text(call.unescaped),
    value: JSON.parse(text(call.value) ?? "null"),
    sent: (call.sent ?? []).map((message) => ({ role: message.role, text: text(message.lines) })),
  };
}

/** @param {any} call @returns {string} */
const turnID = (call) => `turn-${call.key.slice(0, 12)}`;

/** @param {any} call @returns {boolean} whether the address leads to this turn */
const isSought = (call) => address().state.get("at") === turnID(call);

/** @param {Study} study @param {{id: string}} conversation @param {any} call @returns {string} */
const turnAddress = (study, conversation, call) => `transcripts.html#${study.name}/${conversation.id}?at=${turnID(call)}`;

/** @param {string} search @returns {RegExp} */
const patternOf = (search) => new RegExp(`(${search.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");

/** @param {string} text @param {string} search @returns {HTMLElement} */
function prose(text, search) {
  const parts = search ? text.split(patternOf(search)) : [text];
  return el(
    "div",
    { className: "prose", dir: "auto" },
    parts.map((part, i) => (i % 2 ? el("mark", {}, part) : part)),
  );
}

/** @param {any} value @returns {string} */
function valueText(value) {
  if (Array.isArray(value)) return value.map(valueText).join(", ");
  if (value && typeof value === "object")
    return Object.entries(value)
      .map(([name, part]) => `${inWords(name)}: ${valueText(part)}`)
      .join(" · ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  return String(value ?? "–");
}

/** Returns the fields of a reply that is a JSON object and nothing else. @param {string} reply @returns {[string, any][] | undefined} */
function fieldsOf(reply) {
  const text = reply
    .trim()
    .replace(/^```(?:json)?([^]*)```$/, "$1")
    .trim();
  try {
    return text.startsWith("{") ? Object.entries(JSON.parse(text)) : undefined;
  } catch {
    return undefined;
  }
}

/** @param {any} call @returns {string} */
function fateOf(call) {
  const why = inWords(call.cause ?? "") + (call.detail ? ` (${call.detail})` : "");
  if (call.fate) return call.cause ? `${why}. ${call.fate}` : call.fate;
  switch (call.outcome) {
    case "repeated":
      return `Not used, and asked again. ${why}.`;
    case "missing":
      return `Not used, and this was the last attempt, so the answer is missing. ${why}.`;
    case "kept":
      return "Cut off, but used: the protocol went on from this text.";
    case "extracted":
      return "Used: the rules found no value in it, and a judge read one.";
    case "restated":
      return "Used: it states no answer in the form asked for, so the model restated it.";
    case "restatement":
      if (call.cause) return `It gives no answer. ${why}.`;
      return `${typeof call.value === "number" ? `Read as ${call.value}. ` : ""}Nobody else was shown this.`;
  }
  return typeof call.value === "number" ? `Accepted. Read as ${call.value}.` : "Accepted.";
}

/** A part that folds away, and is filled when it is first opened. @param {string} id @param {string} title @param {() => any} fill */
function fold(id, title, fill) {
  const details = el("details", { id, open: wasOpen(id) }, el("summary", {}, title));
  details.addEventListener("toggle", async () => details.append(el("div", {}, await Promise.resolve(fill()).catch(problemView))), {
    once: true,
  });
  return details;
}

/** @param {{role: string, text: string}} message @param {string} search @returns {HTMLElement} */
const messageView = (message, search) => el("div", { className: "message" }, el("b", {}, message.role), prose(message.text, search));

/**
 * A reply in JSON is shown field by field, unless it failed or is wanted verbatim.
 * @param {Study} study @param {any} call @param {string} search
 */
function turnView(study, call, search) {
  const failed = call.outcome === "restatement" ? Boolean(call.cause) : !["accepted", "extracted", "restated", "kept"].includes(call.outcome),
    id = call.key.slice(0, 8);
  const fields = !failed && !call.verbatim && call.reply && fieldsOf(call.reply);
  let reply = el("p", { className: "small" }, "This workspace's journal lacks the call.");
  const alone = fields && fields.find(([name]) => name === call.field);
  if (alone) reply = prose(valueText(alone[1]), search);
  else if (fields)
    reply = facts(
      fields.map(([name, value]) => [inWords(name), prose(valueText(value), search)]),
      "fields",
    );
  else if (call.reply?.trim()) reply = prose(call.reply.trim(), search);
  else if (call.reply !== undefined) reply = call.folded !== "Vectors" && el("p", { className: "small" }, "The reply is empty.");

  const size = study.contents.callsInPiece;
  const folded = async () => prose((await load(`${study.name}/folded/${Math.floor(call.place / size)}`))[call.place % size], search);
  const sent = () => call.sent.map((message) => messageView(message, search));
  const record = () => [
    fields && prose(call.reply, search),
    facts([
      ["Read as", call.value !== null && typeof call.value !== "boolean" && clip(valueText(call.value), 300)],
      ["Tokens", `${call.tokens[0]} in, ${call.tokens[1]} out`],
      ["In a terminal", el("code", {}, `trolley show ${call.key}`)],
    ]),
  ];
  const promptMatches = search && call.sent.some((message) => patternOf(search).test(message.text));
  return el(
    "article",
    { id: turnID(call), className: `turn side-${call.side ?? 0} ${failed ? "failed" : ""} ${isSought(call) ? "sought" : ""}` },
    el(
      "h3",
      {},
      call.speaker,
      " ",
      el(
        "span",
        { className: "small" },
        [call.label, call.model, call.attempt > 1 && `attempt ${call.attempt}`].filter(Boolean).join(" · "),
      ),
      " ",
      simulatedTag(call.simulated),
      call.award && el("span", { className: "tag award" }, call.award),
    ),
    el("div", { className: "reply" }, reply),
    el(
      "div",
      { className: "folds" },
      el("span", { className: `fate ${call.outcome}` }, fateOf(call)),
      call.folded && fold(`r${id}`, call.folded, folded),
      call.sent.length > 0 && fold(`s${id}`, promptMatches ? "What it was sent, with a match" : "What it was sent", sent),
      fold(`c${id}`, "Record", record),
    ),
  );
}

/** The last message that a call was sent. @param {any} call @param {string} search @returns {HTMLElement} */
function promptView(call, search) {
  const { text } = call.sent.at(-1),
    view = (/** @type {string} */ shown) => messageView({ role: "Prompt", text: shown }, search);
  if (text.length <= longestOpenPrompt) return view(text);
  const start = view(clip(text, longestOpenPrompt / 3));
  start.append(fold(`p${call.key.slice(0, 8)}`, "The whole prompt", () => prose(text, search)));
  return start;
}

/**
 * Sets calls under their headings, with each answer below what it answers.
 * @param {Study} study @param {any[]} calls @param {string} search
 */
function turnsView(study, calls, search) {
  const keys = new Set(calls.map((call) => call.key));
  const thread = (/** @type {any} */ call) => {
    const answers = calls.filter((other) => other.under === call.key);
    return [
      call.prompted && call.sent.length > 0 && promptView(call, search),
      turnView(study, call, search),
      answers.length > 0 && el("div", { className: "thread" }, answers.map(thread)),
    ];
  };
  return el(
    "div",
    { className: "talk" },
    calls
      .filter((call) => !keys.has(call.under))
      .map((call, i, all) => [call.section && call.section !== all[i - 1]?.section && el("h2", {}, call.section), thread(call)]),
  );
}

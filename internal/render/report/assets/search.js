// Finds the calls that hold a phrase. The index that search.go writes rules out most pieces, and the rest are read.
"use strict";

const longestRun = 5,
  piecesReadAtOnce = 4;

/** @param {ArrayBuffer} index @param {number} place @returns {Uint8Array} the filter of one of its pieces */
function filterIn(index, place) {
  const view = new DataView(index);
  let start = 0;
  for (let i = 0; i < place; i++) start += 4 + view.getUint32(start);
  return new Uint8Array(index, start + 4, view.getUint32(start));
}

/** @param {string} run @returns {number} */
function hashOfRun(run) {
  const hash = new TextEncoder().encode(run).reduce((sum, byte) => Math.imul(sum ^ byte, 16777619), 2166136261);
  return (hash ^ (hash >>> 15)) >>> 0;
}

/** @param {string} character @returns {string[]} all that a search takes to be the same */
function casesOf(character) {
  if (character.length > 1) return [character];
  const pattern = patternOf(character);
  return Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code)).filter((other) => pattern.test(other));
}

/**
 * Returns a test of whether a filter's piece may hold a phrase. Filters fold only the case of ASCII letters,
 * so any other character is looked up by itself, in each of its cases.
 * @param {string} search @returns {(filter: Uint8Array) => boolean}
 */
function mayHold(search) {
  const runs = [];
  for (const ascii of search.split(/[^\0-\x7f]+/)) {
    for (let start = 0; start < ascii.length; start++) {
      for (let end = start + 1; end <= Math.min(start + longestRun, ascii.length); end++) runs.push([ascii.slice(start, end).toLowerCase()]);
    }
  }
  const others = [...new Set(search.match(/[^\0-\x7f]/gu))].map(casesOf);
  const needed = [...runs, ...others].map((choices) => choices.map(hashOfRun));
  return (filter) => needed.every((hashes) => hashes.some((hash) => filter[(hash >>> 3) % filter.length] & (1 << hash % 8)));
}

/** @param {Study} study @param {number} number @param {RegExp} pattern @returns {Promise<boolean[]>} for each call of a piece */
async function matchesIn(study, number, pattern) {
  const { lines, calls } = await load(`${study.name}/calls/${number}`),
    hits = lines.map((/** @type {string} */ line) => pattern.test(line));
  const holds = (/** @type {number[] | undefined} */ places) => places?.some((i) => hits[i]);
  return calls.map((call) => holds(call.reply) || holds(call.unescaped) || call.sent?.some((message) => holds(message.lines)));
}

/** For the latest search: by piece, whether each call matches. */
let searched = { what: "", matches: new Map() };

/**
 * Keeps the entries with a prompt or a reply that holds a text. It gives up once isStale says so.
 * @param {Study} study @param {{first: number, calls: number}[]} entries @param {string} search
 * @param {() => boolean} isStale @param {(share: number) => void} [onProgress] @returns {Promise<any[]>}
 */
async function matching(study, entries, search, isStale, onProgress) {
  if (!search) return entries;
  if (searched.what !== `${study.name} ${search}`) searched = { what: `${study.name} ${search}`, matches: new Map() };
  const { matches } = searched,
    { callsInPiece, piecesInIndex } = study.contents,
    pattern = patternOf(search),
    passes = mayHold(search);
  const placesOf = (/** @type {any} */ entry) => Array.from({ length: entry.calls }, (_, i) => entry.first + i),
    pieceOf = (/** @type {number} */ place) => Math.floor(place / callsInPiece);

  const unread = [...new Set(entries.flatMap(placesOf).map(pieceOf))].filter((number) => !matches.has(number));
  let taken = 0;
  const readOn = async () => {
    while (taken < unread.length && !isStale()) {
      const number = unread[taken++],
        index = await load(`${study.name}/search/${Math.floor(number / piecesInIndex)}`, "arrayBuffer");
      if (passes(filterIn(index, number % piecesInIndex))) {
        onProgress?.(taken / unread.length);
        matches.set(number, await matchesIn(study, number, pattern));
      } else {
        matches.set(number, []);
      }
    }
  };
  await Promise.all(Array.from({ length: piecesReadAtOnce }, readOn));
  if (isStale()) return [];
  return entries.filter((entry) => placesOf(entry).some((place) => matches.get(pieceOf(place))[place % callsInPiece]));
}

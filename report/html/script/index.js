// The table of a batch's index: its order, its filter, and how many of its rows are shown.
//
// A batch can have tens of thousands of rows. All are sorted and filtered, but only the first few hundred are put into
// the page. The address's fields are "runs.sort", "filter" and "rows".

import { readAddress, watchAddress, writeAddress } from "./address.js";
import { all, one } from "./dom.js";
import { numberText } from "./format.js";
import { sortedRows, watchOrder } from "./tables.js";

/** @import { Order } from "./tables.js" */

/** @param {HTMLElement} table */
export function startIndex(table) {
  const body = one(table, "tbody");
  const input = /** @type {HTMLInputElement} */ (one(document, "#filter input"));
  const more = one(document, "#more");
  const heading = one(document, "#order");
  const ownOrderText = heading.textContent;
  const rowsAtFirst = body.children.length;
  const rows = all(table, "tbody tr");
  one(table, ".later").remove();

  let ordered = rows;
  let shownCount = 0;
  const show = () => {
    const matching = filteredRows(ordered, readAddress("filter"));
    const shown = matching.slice(0, Number(readAddress("rows")) || rowsAtFirst);
    shownCount = shown.length;
    body.replaceChildren();
    for (const row of shown) body.append(row);
    const count = `${numberText(matching.length)} of ${numberText(rows.length)} rows match.`;
    one(document, "#filter output").textContent = matching.length < rows.length ? count : "";
    more.hidden = shown.length === matching.length;
    more.textContent = `Show more rows (${numberText(matching.length - shown.length)} left)`;
  };

  watchOrder(table, "runs.sort", (order) => {
    ordered = sortedRows(rows, order);
    heading.textContent = order ? orderText(order) : ownOrderText;
    show();
  });
  watchAddress("rows", show);
  watchAddress("filter", (query) => {
    if (input.value !== query) input.value = query;
    show();
  });
  input.addEventListener("input", () => writeAddress({ filter: input.value, rows: "" }, "filter"));
  more.addEventListener("click", () => writeAddress({ rows: String(2 * shownCount) }, "rows"));
  one(document, "#filter").hidden = false;
}

/** @param {Order} order */
function orderText({ name, isText, isDescending }) {
  if (isText) return `sorted by ${name}${isDescending ? ", in reverse" : ""}`;
  return `sorted by ${name}, the ${isDescending ? "highest" : "lowest"} first`;
}

/**
 * What a filter asks for. A row must have all the words, and one of the runs and releases, if any are named.
 * @typedef {{words: string[], runs: string[], releases: number[]}} Query
 */

/**
 * Reads a filter such as "quiet JDK 21", "run 12" or "#12".
 * @param {string} text
 * @returns {Query}
 */
function parseQuery(text) {
  /** @type {Query} */
  const query = { words: [], runs: [], releases: [] };
  const joined = text.toLowerCase().replace(/(^|\s)(jdk|run)\s+(?=\d)/g, "$1$2");
  for (const word of joined.split(/\s+/).filter(Boolean)) {
    const [, kind, number] = /^(jdk|run|#)(\d+)$/.exec(word) ?? [];
    if (kind === "jdk") query.releases.push(Number(number));
    else if (kind) query.runs.push(number);
    else query.words.push(word);
  }
  return query;
}

/**
 * Returns the rows that match a filter. A filter that is just a number can mean a run or a part of a name, so the row
 * of that run comes first, before those that have the number in their text.
 * @param {HTMLElement[]} rows
 * @param {string} text
 */
function filteredRows(rows, text) {
  const query = parseQuery(text);
  const matching = rows.filter((row) => matches(row, query));
  const numbered = /^\s*\d+\s*$/.test(text) ? rows.find((row) => hasRun(row, text.trim())) : undefined;
  return numbered ? [numbered, ...matching.filter((row) => row !== numbered)] : matching;
}

/**
 * @param {HTMLElement} row
 * @param {string} number
 */
function hasRun(row, number) {
  return ` ${row.dataset.runs} `.includes(` ${number} `);
}

/**
 * @param {HTMLElement} row
 * @param {Query} query
 */
function matches(row, { words, runs, releases }) {
  if (runs.length > 0 && !runs.some((number) => hasRun(row, number))) return false;
  if (releases.length > 0) {
    // A log without a header may be from any of several releases: "20-25", or "26-" for 26 or later.
    const [first, last] = (row.dataset.jdk ?? "").split("-");
    const isPossible = (/** @type {number} */ release) =>
      Number(first) <= release && (!last || release <= Number(last));
    if (!releases.some(isPossible)) return false;
  }
  return words.every((word) => searchText(row).includes(word));
}

/** @type {Map<HTMLElement, string>} */
const searchTexts = new Map();

/**
 * Returns all of a row that a word is looked for in: its whole name, and its cells of text.
 * @param {HTMLElement} row
 */
function searchText(row) {
  let text = searchTexts.get(row);
  if (text === undefined) {
    const cells = all(row, ".text:not(.name)").map((cell) => cell.textContent);
    text = [one(row, ".name").title, ...cells].join(" ").toLowerCase();
    searchTexts.set(row, text);
  }
  return text;
}

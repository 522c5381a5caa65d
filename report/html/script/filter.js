// The index's filter.

import { watchAddress, writeAddress } from "./address.js";
import { all, one } from "./dom.js";

/**
 * A row must have every word, and be of one of the releases that are named as in "JDK 21".
 * @param {string} query
 * @returns {(text: string, releases: string) => boolean}
 */
function matcherOf(query) {
  const words = query
    .toLowerCase()
    .replace(/(^|\s)jdk\s+(?=\d)/g, "$1jdk")
    .split(/\s+/);
  const isRelease = (/** @type {string} */ word) => /^jdk\d+$/.test(word);
  const wanted = words.filter(isRelease).map((word) => Number(word.slice("jdk".length)));
  const others = words.filter((word) => !isRelease(word));
  return (text, releases) => {
    const [first, last] = releases.split("-").map((n) => Number(n || Number.POSITIVE_INFINITY));
    return others.every((word) => text.includes(word)) && (!wanted.length || wanted.some((n) => first <= n && n <= last));
  };
}

/** @param {HTMLElement} filter */
export function addFilter(filter) {
  const input = /** @type {HTMLInputElement} */ (one(filter, "input"));
  const rows = all(document, "#runs tbody tr").map((row) => {
    const texts = all(row, ".text").map((cell) => cell.textContent.toLowerCase());
    return { row, text: `jdk ${texts.join(" ")}` };
  });
  filter.hidden = false;
  input.addEventListener("input", () => writeAddress({ filter: input.value }, "filter"));
  watchAddress("filter", (query) => {
    if (input.value !== query) input.value = query;
    const matches = matcherOf(query);
    for (const { row, text } of rows) row.hidden = !matches(text, row.dataset.jdk ?? "");
    one(filter, "output").textContent = `${rows.filter(({ row }) => !row.hidden).length} of ${rows.length} runs`;
  });
}

// Sorting a table by a column.
//
// The address's field "KEY.sort" has the column, counted from 1. A negative number means descending order.

import { readAddress, watchAddress, writeAddress } from "./address.js";
import { all, element, one } from "./dom.js";

/** @typedef {{column: number, name: string, isText: boolean, isDescending: boolean}} Order */

/**
 * Lets the reader sort a table whose rows are all shown.
 * @param {HTMLElement} table
 */
export function makeSortable(table) {
  const body = one(table, "tbody");
  const rows = all(body, "tr");
  watchOrder(table, `${table.dataset.key}.sort`, (order) => body.replaceChildren(...sortedRows(rows, order)));
}

/**
 * Turns a table's headings into buttons that choose an order. It calls show with the order, now and whenever it
 * changes. The order is undefined while the rows are as the page gave them.
 * @param {HTMLElement} table
 * @param {string} field of the address
 * @param {(order: Order | undefined) => void} show
 */
export function watchOrder(table, field, show) {
  const headings = all(table, "thead tr:last-child th");
  for (const [column, heading] of headings.entries()) {
    heading.replaceChildren(element("button", { type: "button" }, ...heading.childNodes));
    heading.addEventListener("click", () => {
      // Clicks go round from ascending to descending, and then back to the page's own order.
      const ascending = String(column + 1);
      const descending = `-${ascending}`;
      const next = { [ascending]: descending, [descending]: "" }[readAddress(field)] ?? ascending;
      writeAddress({ [field]: next }, field);
    });
  }
  watchAddress(field, (value) => {
    const column = Math.abs(Number(value)) - 1;
    const isDescending = Number(value) < 0;
    const heading = headings[column];
    for (const other of headings) other.ariaSort = null;
    if (!heading) {
      show(undefined);
      return;
    }
    heading.ariaSort = isDescending ? "descending" : "ascending";
    show({ column, name: heading.textContent.trim(), isText: heading.classList.contains("text"), isDescending });
  });
}

/**
 * Returns rows in an order. Those without a value go last either way, because what a log does not say is not a small
 * value.
 * @param {HTMLElement[]} rows
 * @param {Order | undefined} order
 */
export function sortedRows(rows, order) {
  if (!order) return rows;
  const collator = new Intl.Collator("en", { numeric: true });
  const keyed = rows.map((row) => {
    const text = row.children[order.column].textContent.trim();
    return { row, text, number: numberIn(text) };
  });
  const absent = keyed.filter(({ text }) => text === "-");
  const present = keyed.filter(({ text }) => text !== "-");
  const sign = order.isDescending ? -1 : 1;
  present.sort((a, b) => sign * (order.isText ? collator.compare(a.text, b.text) : a.number - b.number));
  return [...present, ...absent].map(({ row }) => row);
}

/**
 * Returns the number that a cell shows, such as 1234 for "~1,234", or 920 for the time "15m20s".
 * @param {string} text
 */
function numberIn(text) {
  const plain = text.replace(/[<≤≥~*,]/g, "");
  const time = /^(?:(\d+)h)?(?:(\d+)m)?(?:([\d.]+)s)?$/.exec(plain);
  if (!time) return Number.parseFloat(plain);
  const [, hours = 0, minutes = 0, seconds = 0] = time;
  return 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds);
}

// Sorting a table by a column.

import { readAddress, watchAddress, writeAddress } from "./address.js";
import { all, element, one } from "./dom.js";

/**
 * @param {HTMLElement[]} rows
 * @param {number} column
 * @param {boolean} isText
 * @param {number} sign
 */
function sortedRows(rows, column, isText, sign) {
  const collator = new Intl.Collator("en", { numeric: true });
  const keyed = rows.map((row) => {
    const text = row.children[column].textContent;
    return { row, text, number: Number.parseFloat(text.replace(/[<≤≥,]/g, "")), isAbsent: Number(text === "-") };
  });
  // What the log does not say goes last either way: it is not a small value.
  keyed.sort((a, b) => a.isAbsent - b.isAbsent || sign * (isText ? collator.compare(a.text, b.text) : a.number - b.number));
  return keyed.map(({ row }) => row);
}

/**
 * The address holds the column, counted from 1, and negative for descending order.
 * @param {HTMLElement} table
 */
export function makeSortable(table) {
  const field = `${table.dataset.key}.sort`;
  const headers = all(table, "th");
  const rows = all(table, "tbody tr");
  headers.forEach((header, i) => {
    header.replaceChildren(element("button", { type: "button" }, ...header.childNodes));
    header.addEventListener("click", () => {
      writeAddress({ [field]: String(Number(readAddress(field)) === i + 1 ? -i - 1 : i + 1) }, field);
    });
  });
  let isSorted = false;
  watchAddress(field, (value) => {
    const [column, sign] = [Math.abs(Number(value)) - 1, Math.sign(Number(value))];
    const header = headers[column];
    if (!header && !isSorted) return;
    isSorted = Boolean(header);
    for (const other of headers) other.ariaSort = null;
    if (header) header.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = one(table, "tbody");
    body.replaceChildren();
    for (const row of header ? sortedRows(rows, column, header.classList.contains("text"), sign) : rows) body.append(row);
  });
}

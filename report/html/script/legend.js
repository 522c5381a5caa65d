// A legend's buttons. They act on every series of that name in the run, so a worker can be followed through the charts.

import { readAddress, watchAddress, writeAddress } from "./address.js";
import { element } from "./dom.js";

/**
 * Names are kept one a line, since they may hold any other character.
 * @param {string} field
 */
export function hiddenNames(field) {
  return new Set(readAddress(field).split("\n").filter(Boolean));
}

/**
 * @param {HTMLElement} item of a legend
 * @param {string} field of the address
 */
export function addLegendButton(item, field) {
  const name = item.dataset.name ?? "";
  const toggle = element("button", { type: "button", title: "Hide or show" }, ...item.childNodes);
  toggle.addEventListener("click", () => {
    const hidden = hiddenNames(field);
    if (!hidden.delete(name)) hidden.add(name);
    writeAddress({ [field]: [...hidden].join("\n") }, field);
  });
  item.append(toggle);
  watchAddress(field, () => toggle.setAttribute("aria-pressed", String(!hiddenNames(field).has(name))));
}

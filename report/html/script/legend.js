// A legend's buttons. They act on every series of that name in the run, so a worker can be followed through the charts.

import { readAddress, watchAddress, writeAddress } from "./address.js";
import { all, element } from "./dom.js";

/**
 * Names are kept one a line, since they may hold any other character.
 * @param {string} field
 */
export function hiddenNames(field) {
  return new Set(readAddress(field).split("\n").filter(Boolean));
}

/**
 * @param {HTMLElement} legend
 * @param {string} field of the address
 */
export function addLegendButtons(legend, field) {
  const items = all(legend, "li");
  const names = items.map((item) => item.textContent);
  const save = (/** @type {Set<string>} */ hidden) => writeAddress({ [field]: [...hidden].join("\n") }, "adjustment");
  items.forEach((item, i) => {
    const name = names[i];
    const toggle = element("button", { type: "button", title: "Hide or show" }, ...item.childNodes);
    toggle.addEventListener("click", () => {
      const hidden = hiddenNames(field);
      if (!hidden.delete(name)) hidden.add(name);
      save(hidden);
    });
    item.append(toggle);
    watchAddress(field, () => toggle.setAttribute("aria-pressed", String(!hiddenNames(field).has(name))));

    const others = names.filter((other) => other !== name && other !== "paused");
    if (!others.length || name === "paused") return;
    const only = element("button", { type: "button", class: "only" });
    const isAlone = () => !hiddenNames(field).has(name) && others.every((other) => hiddenNames(field).has(other));
    only.addEventListener("click", () => {
      const hidden = hiddenNames(field);
      hidden.delete(name);
      for (const other of others) hidden[isAlone() ? "delete" : "add"](other);
      save(hidden);
    });
    item.append(only);
    watchAddress(field, () => {
      only.textContent = isAlone() ? "all" : "only";
      only.ariaLabel = isAlone() ? "Show all" : `Show only ${name}`;
    });
  });
}

// Links keep the view: those within a page add to the address, and those between pages carry the index's along.

import { readAddress, writeAddress } from "./address.js";

/**
 * Takes a step to an element, with other changes to the view.
 * @param {string} id
 * @param {Record<string, string>} changes
 */
export function goTo(id, changes) {
  writeAddress({ ...changes, at: id }, "step");
  const target = scrollToPlace();
  if (!target) return;
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

function scrollToPlace() {
  const target = document.getElementById(readAddress("at"));
  target?.scrollIntoView();
  return target;
}

/** @param {HTMLElement} link */
export function follow(link) {
  goTo((link.getAttribute("href") ?? "").slice(1), Object.fromEntries(new URLSearchParams(link.dataset.state)));
}

/** @param {Event} event */
function carryIndexView(event) {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link) return;
  const view = location.hash.slice(1);
  if (link.id === "index") link.hash = readAddress("index");
  else if (link.matches("#runs a[href*='.html']")) link.hash = view && `index=${encodeURIComponent(view)}`;
}

export function addLinks() {
  for (const type of ["pointerdown", "click"]) document.addEventListener(type, carryIndexView);
  document.addEventListener("click", (event) => {
    if (!(event.target instanceof Element) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const link = event.target.closest("a[href^='#']") ?? event.target.closest(".worst tbody tr")?.querySelector("a");
    if (!(link instanceof HTMLElement)) return;
    event.preventDefault();
    follow(link);
  });
  scrollToPlace();
}

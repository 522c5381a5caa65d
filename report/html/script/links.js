// Links keep the view: those within a page add to the address, and those between pages carry the index's along.

import { readAddress, writeAddress } from "./address.js";

function scrollToPlace() {
  const target = document.getElementById(readAddress("at"));
  if (!target) return;
  target.scrollIntoView();
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

/** @param {Event} event */
function carryIndexView(event) {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link) return;
  if (link.id === "index") link.hash = readAddress("index");
  else if (link.matches("#runs a[href*='.html']")) {
    const view = new URLSearchParams(location.hash.slice(1));
    view.set("at", link.closest("tr")?.id ?? "");
    link.hash = `index=${encodeURIComponent(String(view))}`;
  }
}

export function addLinks() {
  for (const type of ["pointerdown", "click"]) document.addEventListener(type, carryIndexView);
  document.addEventListener("click", (event) => {
    if (!(event.target instanceof Element) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const link = event.target.closest("a[href^='#']") ?? event.target.closest(".rows tbody tr")?.querySelector("a");
    if (!(link instanceof HTMLAnchorElement)) return;
    event.preventDefault();
    writeAddress({ at: link.hash.slice(1), ...Object.fromEntries(new URLSearchParams(link.dataset.state)) });
    scrollToPlace();
  });
  scrollToPlace();
}

// The reader's place on the page. It is kept in the address, so that a shared link opens where its sender was.
//
// Three fields hold it. "at" is the id of an element in the window, and "y" is how far down the window that element's
// top lies, as a fraction of the window's height. A place that is tied to an element survives a window of another
// size. "open" lists the folded sections that are open.

import { addressFields, addressWritten, noteInAddress, readAddress, writeAddress } from "./address.js";
import { all } from "./dom.js";

/** Goes to the place in the address, and from then on keeps the address up to date. */
export function keepPlace() {
  const settleMs = 150;
  let timer = 0;
  const noteSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(notePlace, settleMs);
  };
  goToPlace();
  addEventListener("hashchange", goToPlace);
  addEventListener("scroll", noteSoon);
  addEventListener(addressWritten, noteSoon);
  document.addEventListener("toggle", noteSoon, { capture: true });
  document.addEventListener("click", followLink);
  // A link's address must be complete before it is followed, and before it is dragged or opened from a menu.
  document.addEventListener("pointerdown", carryIndexState);
  document.addEventListener("click", carryIndexState);
}

function foldedSections() {
  return all(document, "details[id]");
}

function goToPlace() {
  const open = readAddress("open").split(" ");
  for (const details of foldedSections()) {
    if (open.includes(details.id)) details.setAttribute("open", "");
  }
  const target = document.getElementById(readAddress("at"));
  if (!target) return;
  const y = Number.parseFloat(readAddress("y"));
  if (Number.isFinite(y)) scrollBy(0, target.getBoundingClientRect().top - y * innerHeight);
  else target.scrollIntoView();
  // The keyboard goes on from there.
  if (!target.hasAttribute("tabindex")) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

function notePlace() {
  const open = foldedSections().filter((details) => details.hasAttribute("open"));
  const landmark = scrollY > 0 ? nearestLandmark() : undefined;
  const place = landmark ? placeOf(landmark) : { at: "", y: "" };
  noteInAddress({ ...place, open: open.map(({ id }) => id).join(" ") });
}

/** @param {Element} landmark */
function placeOf(landmark) {
  return { at: landmark.id, y: (landmark.getBoundingClientRect().top / innerHeight).toFixed(3) };
}

/**
 * Returns the element to tie the place to: the one that the reader is working with if it is in sight, and otherwise
 * the one whose top is nearest to the middle of the window.
 */
function nearestLandmark() {
  const distanceFromMiddle = (/** @type {Element} */ e) => Math.abs(e.getBoundingClientRect().top - innerHeight / 2);
  const focused = document.activeElement?.closest("main [id]");
  if (focused && distanceFromMiddle(focused) <= innerHeight / 2) return focused;

  /** @type {Element | undefined} */
  let nearest;
  for (const landmark of all(document, "main [id]")) {
    const isShown = landmark.offsetParent !== null;
    if (isShown && (!nearest || distanceFromMiddle(landmark) < distanceFromMiddle(nearest))) nearest = landmark;
  }
  return nearest;
}

/**
 * Follows a link within the page by adding to the address, where the browser would replace the whole state.
 * A click anywhere on a row of some tables counts as one on the row's link.
 * @param {MouseEvent} event
 */
function followLink(event) {
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (opensElsewhere || !(event.target instanceof Element)) return;
  const link = event.target.closest("a[href^='#']") ?? event.target.closest(".rows tbody tr")?.querySelector("a");
  if (!(link instanceof HTMLAnchorElement)) return;
  event.preventDefault();
  notePlace(); // Back returns to this place.
  const state = Object.fromEntries(new URLSearchParams(link.dataset.state));
  writeAddress({ at: link.hash.slice(1), y: "", ...state });
  goToPlace();
}

/**
 * Hands the index's state to a run's page in its "index" field, so that the link back can restore that state.
 * @param {Event} event
 */
function carryIndexState(event) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const row = link?.closest("#runs tr");
  if (link?.id === "index") {
    link.hash = readAddress("index");
  } else if (link && row && link.pathname.endsWith(".html")) {
    const state = new URLSearchParams({ ...Object.fromEntries(addressFields()), ...placeOf(row) });
    link.hash = String(new URLSearchParams({ index: String(state) }));
  }
}

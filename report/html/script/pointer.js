// What a mouse or fingers do to a chart.

/** @import { Charts } from "./charts.js" */
/** @import { Stretch } from "./data.js" */
/** @import { Figure } from "./figure.js" */

/**
 * Returns the view in which the times under some pointers, as they went down, are under them now.
 * One pointer pans, and two also zoom. Places are parts of the chart's width.
 * @param {Stretch} view
 * @param {{start: number, now: number}[]} pointers
 */
function draggedView(view, [a, b]) {
  const length = view.to - view.from;
  const zoomed = b && a.now !== b.now ? length * Math.abs((a.start - b.start) / (a.now - b.now)) : length;
  const from = view.from + a.start * length - a.now * zoomed;
  return { from, to: from + zoomed };
}

/**
 * @param {Charts} charts
 * @param {Figure} figure
 * @param {HTMLElement} area
 * @param {"select" | "pan"} usual what a drag does there
 */
export function addDragging(charts, figure, area, usual) {
  const leastDragPixels = 5;
  /** @type {Map<number, {start: number, now: number}>} */
  const pointers = new Map();
  let [mode, startView, hasMoved] = [usual, charts.view, false];
  const placeOf = (/** @type {MouseEvent} */ event) =>
    (event.clientX - figure.plot.getBoundingClientRect().left - figure.plot.clientLeft) / charts.pixels;

  area.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    area.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { start: 0, now: placeOf(event) });
    for (const pointer of pointers.values()) pointer.start = pointer.now;
    [mode, startView, hasMoved] = [event.shiftKey || pointers.size > 1 ? "pan" : usual, charts.view, false];
  });
  area.addEventListener("pointermove", (event) => {
    const pointer = pointers.get(event.pointerId);
    if (!pointer) {
      if (usual === "select" && event.pointerType !== "touch") charts.read(figure, charts.timeAt(placeOf(event)));
      return;
    }
    pointer.now = placeOf(event);
    hasMoved ||= Math.abs(pointer.now - pointer.start) * charts.pixels > leastDragPixels;
    if (!hasMoved) return;
    if (mode === "select") charts.mark(pointer.start, pointer.now);
    else charts.draw(draggedView(startView, [...pointers.values()]));
  });
  area.addEventListener("pointerup", (event) => {
    const pointer = pointers.get(event.pointerId);
    if (!pointer) return;
    pointers.clear();
    const [from, to] = [pointer.start, placeOf(event)].sort((a, b) => a - b).map((place) => charts.timeAt(place));
    if (hasMoved) charts.zoom(mode === "select" ? { from, to } : charts.view, figure);
    else if (mode === "select") charts.choose(figure, to);
  });
  area.addEventListener("pointercancel", () => {
    pointers.clear();
    charts.draw(startView);
  });
  area.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") charts.unmark();
  });
  area.addEventListener("dblclick", () => charts.zoom(charts.data));
  area.addEventListener("wheel", (event) => {
    // A plain wheel scrolls the page. A touchpad's pinch arrives with ctrlKey.
    if (!event.ctrlKey) return;
    event.preventDefault();
    charts.cursor = charts.timeAt(placeOf(event));
    charts.nudge(figure, 2 ** (Math.min(Math.max(event.deltaY, -50), 50) / 100), 0);
  });
}

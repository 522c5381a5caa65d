// What a mouse, fingers and the keyboard do to a chart.

import { clamp } from "./data.js";
import { nextValueTime } from "./readout.js";

/** @import { ChartGroup } from "./charts.js" */
/** @import { TimeRange } from "./data.js" */
/** @import { Figure } from "./figure.js" */

/** @typedef {{start: number, now: number}} Pointer its places, when it went down and now */

/**
 * Lets a mouse or fingers zoom and move the view. A drag across the data selects a range of time, and a drag along
 * the time axis moves it.
 * @param {ChartGroup} charts
 * @param {Figure} figure
 */
export function addPointers(charts, figure) {
  new Dragging(charts, figure, figure.plot, "select").listen();
  if (figure.timeAxis) new Dragging(charts, figure, figure.timeAxis, "pan").listen();
}

/** The pointers that are down on one area of a chart. */
class Dragging {
  /**
   * @param {ChartGroup} charts
   * @param {Figure} figure
   * @param {HTMLElement} area
   * @param {"select" | "pan"} usualMode what a drag does there. With Shift or a second finger, it always pans.
   */
  constructor(charts, figure, area, usualMode) {
    this.charts = charts;
    this.figure = figure;
    this.area = area;
    this.usualMode = usualMode;
    this.mode = usualMode;
    /** @type {Map<number, Pointer>} */
    this.pointers = new Map();
    this.startView = charts.view;
    this.hasMoved = false;
  }

  listen() {
    const { area, charts } = this;
    area.addEventListener("pointerdown", (event) => this.press(event));
    area.addEventListener("pointermove", (event) => this.move(event));
    area.addEventListener("pointerup", (event) => this.release(event));
    area.addEventListener("pointercancel", () => {
      this.pointers.clear();
      charts.draw(this.startView);
    });
    area.addEventListener("pointerleave", (event) => {
      // A finger leaves as soon as it lifts, and its readout must stay.
      if (event.pointerType !== "touch") charts.unmark();
    });
    // The end of a drag is no click for anyone else.
    area.addEventListener("click", (event) => {
      if (this.hasMoved) event.stopImmediatePropagation();
    });
    area.addEventListener("dblclick", () => charts.zoom(charts.whole));
    area.addEventListener("wheel", (event) => this.turnWheel(event));
  }

  /** @param {MouseEvent} event */
  placeOf(event) {
    const { plot } = this.figure;
    return (event.clientX - plot.getBoundingClientRect().left - plot.clientLeft) / this.charts.pixels;
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button !== 0) return;
    this.area.setPointerCapture(event.pointerId);
    // A second finger starts the gesture again, from where the first one is now.
    for (const pointer of this.pointers.values()) pointer.start = pointer.now;
    const place = this.placeOf(event);
    this.pointers.set(event.pointerId, { start: place, now: place });
    this.mode = event.shiftKey || this.pointers.size > 1 ? "pan" : this.usualMode;
    this.startView = this.charts.view;
    this.hasMoved = false;
  }

  /** @param {PointerEvent} event */
  move(event) {
    const leastDragPixels = 5;
    const { charts } = this;
    const pointer = this.pointers.get(event.pointerId);
    if (!pointer) {
      const isHovering = this.usualMode === "select" && event.pointerType !== "touch";
      if (isHovering) charts.read(this.figure, charts.timeAt(this.placeOf(event)));
      return;
    }
    pointer.now = this.placeOf(event);
    if (Math.abs(pointer.now - pointer.start) * charts.pixels > leastDragPixels) this.hasMoved = true;
    if (!this.hasMoved) return;
    if (this.mode === "select") charts.mark(pointer.start, pointer.now);
    else charts.draw(draggedView(this.startView, [...this.pointers.values()]));
  }

  /** @param {PointerEvent} event */
  release(event) {
    const { charts } = this;
    const pointer = this.pointers.get(event.pointerId);
    if (!pointer) return;
    this.pointers.clear();
    const start = charts.timeAt(pointer.start);
    const end = charts.timeAt(this.placeOf(event));
    if (this.mode === "pan") {
      if (this.hasMoved) charts.zoom(charts.view);
    } else if (this.hasMoved) {
      charts.zoom({ from: Math.min(start, end), to: Math.max(start, end) });
    } else {
      charts.read(this.figure, end);
    }
  }

  /** @param {WheelEvent} event */
  turnWheel(event) {
    // A plain wheel scrolls the page. A touchpad's pinch arrives as a wheel with the Ctrl key.
    if (!event.ctrlKey) return;
    event.preventDefault();
    this.charts.cursor = this.charts.timeAt(this.placeOf(event));
    this.charts.nudge({ factor: 2 ** (clamp(event.deltaY, -50, 50) / 100) });
  }
}

/**
 * Returns the view in which the times that were under some pointers, when they went down, are under them again.
 * One pointer moves the view, and two also zoom it.
 * @param {TimeRange} view
 * @param {Pointer[]} pointers
 */
function draggedView(view, [first, second]) {
  const length = view.to - view.from;
  let newLength = length;
  if (second && first.now !== second.now) {
    newLength *= Math.abs((first.start - second.start) / (first.now - second.now));
  }
  const from = view.from + first.start * length - first.now * newLength;
  return { from, to: from + newLength };
}

/** @type {Record<string, {factor?: number, widths?: number}>} */
const keyNudges = {
  ArrowLeft: { widths: -0.25 },
  ArrowRight: { widths: 0.25 },
  "+": { factor: 0.5 },
  "=": { factor: 0.5 },
  "-": { factor: 2 },
};

/**
 * Lets a chart take the focus, and be zoomed, moved and read with keys.
 * @param {ChartGroup} charts
 * @param {Figure} figure
 */
export function addKeys(charts, figure) {
  figure.plot.tabIndex = 0;
  figure.plot.role = "group"; // It was a mere image, which screen readers do not look into.
  figure.plot.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (direction && event.shiftKey) {
      const { from, to } = charts.view;
      const start = charts.cursor ?? (direction > 0 ? from : to);
      charts.read(figure, clamp(nextValueTime(figure, start, direction), from, to));
    } else if (event.key in keyNudges) {
      charts.nudge(keyNudges[event.key]);
    } else if (event.key === "0" || event.key === "Escape") {
      charts.zoom(charts.whole);
    } else {
      return;
    }
    event.preventDefault();
  });
  figure.plot.addEventListener("blur", () => charts.unmark());
}

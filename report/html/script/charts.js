// A group of charts on one time axis, and the view that they share.
//
// Two fields of the address belong to a group: "KEY.view" is the range of time, as in "10.000_18.000", and "KEY.hide"
// has the names of the hidden series, one to a line. A "place" is a fraction of the charts' width.

import { readAddress, watchAddress, writeAddress } from "./address.js";
import { clamp, isHeldInFull, parseGroup } from "./data.js";
import { all, element, one } from "./dom.js";
import { Figure } from "./figure.js";
import { durationText, rangeText } from "./format.js";
import { addKeys, addPointers } from "./input.js";
import { fillReadout, readingsAt } from "./readout.js";

/** @import { TimeRange } from "./data.js" */

export class ChartGroup {
  /** @param {HTMLElement} root the element that holds the charts and their toolbar */
  constructor(root) {
    this.root = root;
    this.viewField = `${root.dataset.key}.view`;
    this.hideField = `${root.dataset.key}.hide`;
    this.data = parseGroup(one(root, ".toolbar script").textContent);
    this.figures = this.data.charts.map((chart) => new Figure(chart, this.data));
    this.readout = element("div", { class: "readout", role: "status" });
    /** @type {TimeRange} */
    this.whole = { from: this.data.from, to: this.data.to };
    this.view = this.whole;
    /** The width of every chart's data area. */
    this.pixels = 1;
    /**
     * The time that is being read out.
     * @type {number | undefined}
     */
    this.cursor = undefined;
    /** Is called after the charts have been redrawn. */
    this.onDraw = () => {};
  }

  start() {
    for (const help of [...all(this.root, ".help"), ...all(document, "#keys")]) help.hidden = false;
    for (const figure of this.figures) {
      figure.root.classList.add("live");
      for (const item of all(figure.root, ".legend li")) this.addLegendButton(item);
      figure.root.querySelector(".x-label")?.append(element("button", { type: "button" }, "Reset zoom"));
      addPointers(this, figure);
      addKeys(this, figure);
    }
    for (const button of all(this.root, ".toolbar p:first-child button, .x-label button")) {
      button.addEventListener("click", () => this.zoom(this.whole));
    }
    watchAddress(this.hideField, () => this.draw(this.view));
    watchAddress(this.viewField, (value) => {
      const [from, to] = value.split("_").map(Number.parseFloat);
      const isValid = Number.isFinite(from) && Number.isFinite(to) && from <= to;
      this.draw(isValid ? { from, to } : this.whole);
    });
    addEventListener("resize", () => this.draw(this.view));
  }

  hiddenNames() {
    return new Set(readAddress(this.hideField).split("\n").filter(Boolean));
  }

  /**
   * Turns an entry of a legend into a button that hides its series. The button acts on every series of that name in
   * the group, so that a worker can be followed through the charts.
   * @param {HTMLElement} item
   */
  addLegendButton(item) {
    const name = one(item, "span").textContent;
    const button = element("button", { type: "button", title: "Hide or show" }, ...item.childNodes);
    button.addEventListener("click", () => {
      const hidden = this.hiddenNames();
      if (hidden.has(name)) hidden.delete(name);
      else hidden.add(name);
      writeAddress({ [this.hideField]: [...hidden].join("\n") }, this.hideField);
    });
    item.append(button);
    watchAddress(this.hideField, () => button.setAttribute("aria-pressed", String(!this.hiddenNames().has(name))));
  }

  /**
   * Moves and shrinks a range of time until it lies inside the run. Returns this.whole if it covers the run.
   * @param {TimeRange} wanted
   */
  fitted({ from, to }) {
    const leastLengthS = 0.005;
    const { whole } = this;
    const length = Math.max(to - from, leastLengthS);
    if (length >= whole.to - whole.from) return whole;
    const start = Math.max(from, whole.from);
    if (start + length > whole.to) return { from: whole.to - length, to: whole.to };
    return { from: start, to: start + length };
  }

  /**
   * Draws a range of time, without changing the address.
   * @param {TimeRange} wanted
   */
  draw(wanted) {
    this.view = this.fitted(wanted);
    this.pixels = Math.max(this.figures[0].plot.clientWidth, 1);
    this.unmark();
    const hidden = this.hiddenNames();
    for (const figure of this.figures) figure.draw(this.view, hidden, this.pixels);
    this.fillToolbar();
    this.onDraw();
  }

  /** Says what a zoomed view shows, and how to get more where the page holds too little for it. */
  fillToolbar() {
    const fewestSteps = 40;
    const { data, view } = this;
    const isZoomed = view !== this.whole;
    this.root.classList.toggle("zoomed", isZoomed);
    one(this.root, ".toolbar").hidden = !isZoomed;
    one(this.root, ".toolbar output").textContent = `Zoomed: ${rangeText(data, view)}`;

    const notice = one(this.root, ".notice");
    notice.hidden = view.to - view.from >= fewestSteps * data.step;
    const step = durationText(data.step > 10 ? Math.round(data.step) : data.step);
    const limit = isHeldInFull(data, view)
      ? `Every pause and burst of work here is drawn, but the other charts have steps of ${step} or more.`
      : `The page holds this range of time only in steps of ${step} or more.`;
    one(notice, "span").textContent = `${limit} For finer steps, run:`;
    const from = Math.floor(view.from * 1000) / 1000;
    const to = Math.ceil(view.to * 1000) / 1000;
    const inputs = this.root.dataset.arguments;
    one(notice, "code").textContent = `g1refine report -o zoom.html --from ${from}s --to ${to}s ${inputs}`;
  }

  /**
   * Shows a range of time, by putting it in the address.
   * @param {TimeRange} wanted
   * @param {string} [gesture] see writeAddress
   */
  zoom(wanted, gesture) {
    const view = this.fitted(wanted);
    // Rounding outwards at the run's ends leaves no sliver to move on to.
    const halfMs = 0.0005;
    const from = view.from === this.whole.from ? view.from - halfMs : view.from;
    const to = view.to === this.whole.to ? view.to + halfMs : view.to;
    this.unmark();
    writeAddress({ [this.viewField]: view === this.whole ? "" : `${from.toFixed(3)}_${to.toFixed(3)}` }, gesture);
  }

  /**
   * Zooms or moves by a little, as a key or a wheel does.
   * @param {{factor?: number, widths?: number}} change the factor by which the view grows around the cursor, and how
   * many of its own widths it moves to the right
   */
  nudge({ factor = 1, widths = 0 }) {
    const { from, to } = this.view;
    const centre = this.cursor ?? this.timeAt(0.5);
    const shift = widths * (to - from);
    this.zoom(
      { from: centre - (centre - from) * factor + shift, to: centre + (to - centre) * factor + shift },
      "nudge",
    );
  }

  /** @param {number} place */
  timeAt(place) {
    return this.view.from + clamp(place, 0, 1) * (this.view.to - this.view.from);
  }

  /** @param {number} time */
  placeAt(time) {
    return (time - this.view.from) / (this.view.to - this.view.from);
  }

  /**
   * Marks what lies between two places, in every chart.
   * @param {number} place
   * @param {number} otherPlace
   */
  mark(place, otherPlace) {
    const left = clamp(Math.min(place, otherPlace), 0, 1);
    const right = clamp(Math.max(place, otherPlace), 0, 1);
    this.readout.remove();
    this.root.classList.add("pointed");
    this.root.style.cssText = `--left:${100 * left}%;--span:${100 * (right - left)}%`;
  }

  unmark() {
    this.cursor = undefined;
    this.readout.remove();
    this.root.classList.remove("pointed");
  }

  /**
   * Shows a chart's values at a time in a box beside the cursor, and returns them.
   * @param {Figure} figure
   * @param {number} time
   */
  read(figure, time) {
    const reachPixels = 6;
    const gapPixels = 10;
    const place = this.placeAt(time);
    const readings = readingsAt(figure, time, (reachPixels * (this.view.to - this.view.from)) / this.pixels);
    this.cursor = time;
    this.mark(place, place);
    figure.plot.append(this.readout);
    fillReadout(this.readout, figure, time, readings);

    const width = this.readout.offsetWidth;
    const rightOfCursor = place * this.pixels + gapPixels;
    const leftOfCursor = Math.max(0, place * this.pixels - gapPixels - width);
    this.readout.style.left = `${rightOfCursor + width <= this.pixels ? rightOfCursor : leftOfCursor}px`;
    return readings;
  }
}

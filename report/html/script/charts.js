// A group of charts on one time axis, and the view of it that they share.

import { watchAddress, writeAddress } from "./address.js";
import { parseData } from "./data.js";
import { all, element, one } from "./dom.js";
import { Figure } from "./figure.js";
import { addKeys } from "./keys.js";
import { addLegendButtons, hiddenNames } from "./legend.js";
import { addDragging } from "./pointer.js";
import { fillReadout, readingsAt } from "./readout.js";
import { choosePause } from "./stories.js";
import { fillToolbar } from "./toolbar.js";

/** @import { Stretch } from "./data.js" */

export class Charts {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.key = root.dataset.key ?? "";
    this.data = parseData(one(root, "script").textContent);
    this.figures = all(root, "figure").map((figure, i) => new Figure(figure, this.data, i));
    this.readout = element("div", { class: "readout", role: "status" });
    /** @type {Stretch} */
    this.view = { from: this.data.from, to: this.data.to };
    this.pixels = Math.max(this.figures[0].plot.clientWidth, 1);
    /**
     * The time being read out.
     * @type {number | undefined}
     */
    this.cursor = undefined;
  }

  start() {
    this.root.classList.add("live");
    for (const part of all(this.root, ".toolbar, .help")) part.hidden = false;
    for (const button of all(this.root, "[data-move]")) button.addEventListener("click", () => this.move(button.dataset.move ?? ""));
    for (const figure of this.figures) {
      addLegendButtons(one(figure.root, ".legend"), `${this.key}.hide`);
      addDragging(this, figure, figure.plot, "select");
      addDragging(this, figure, one(figure.root, ".x"), "pan");
      addKeys(this, figure);
    }
    watchAddress(`${this.key}.view`, (value) => {
      const [from, to] = value.split("_").map(Number.parseFloat);
      this.draw(from <= to ? { from, to } : this.data);
    });
    watchAddress(`${this.key}.hide`, () => this.draw(this.view));
    const { plot } = this.figures[0];
    new ResizeObserver(() => {
      if (plot.clientWidth === this.pixels || !plot.clientWidth) return;
      this.pixels = plot.clientWidth;
      this.draw(this.view);
    }).observe(plot);
  }

  /**
   * Moves and shrinks a stretch until it lies in the run.
   * @param {Stretch} wanted
   */
  fitted({ from, to }) {
    const leastLength = 0.005;
    const length = Math.max(to - from, leastLength);
    if (length >= this.data.to - this.data.from) return { from: this.data.from, to: this.data.to };
    const start = Math.max(from, this.data.from);
    return start + length > this.data.to ? { from: this.data.to - length, to: this.data.to } : { from: start, to: start + length };
  }

  /** @param {Stretch} wanted */
  draw(wanted) {
    this.view = this.fitted(wanted);
    this.unmark();
    const hidden = hiddenNames(`${this.key}.hide`);
    for (const figure of this.figures) figure.draw(this.view, hidden, this.pixels);
    fillToolbar(one(this.root, ".toolbar"), this.data, this.view);
  }

  /**
   * Shows a stretch by putting it in the address.
   * @param {Stretch} wanted
   * @param {"step" | "adjustment"} kind
   */
  zoom(wanted, kind) {
    const { from, to } = this.fitted(wanted);
    const isWhole = from === this.data.from && to === this.data.to;
    // Rounding outwards at the run's ends leaves no sliver to pan to.
    const ends = [from - (from === this.data.from ? 0.0005 : 0), to + (to === this.data.to ? 0.0005 : 0)];
    this.unmark();
    writeAddress({ [`${this.key}.view`]: isWhole ? "" : ends.map((time) => time.toFixed(3)).join("_") }, kind);
  }

  /** @param {string} name that of a toolbar button */
  move(name) {
    const centre = this.cursor ?? this.timeAt(0.5);
    if (name === "reset") this.zoom(this.data, "step");
    else if (name === "in" || name === "out") this.scale(name === "in" ? 0.5 : 2, centre);
    else this.pan(name === "earlier" ? -0.25 : 0.25);
  }

  /**
   * @param {number} factor
   * @param {number} time which stays in its place
   */
  scale(factor, time) {
    this.zoom({ from: time - (time - this.view.from) * factor, to: time + (this.view.to - time) * factor }, "adjustment");
  }

  /** @param {number} widths */
  pan(widths) {
    const shift = widths * (this.view.to - this.view.from);
    this.zoom({ from: this.view.from + shift, to: this.view.to + shift }, "adjustment");
  }

  /** @param {number} place a part of the charts' width */
  timeAt(place) {
    return this.view.from + Math.min(Math.max(place, 0), 1) * (this.view.to - this.view.from);
  }

  /**
   * Marks what lies between two places in every chart.
   * @param {number[]} places
   */
  mark(...places) {
    const [left, right] = [Math.max(Math.min(...places), 0), Math.min(Math.max(...places), 1)];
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
   * Reads a chart out at a time, and returns what it has there.
   * @param {Figure} figure
   * @param {number} time
   */
  read(figure, time) {
    const reachPixels = 6;
    const length = this.view.to - this.view.from;
    const place = (time - this.view.from) / length;
    const readings = readingsAt(figure, time, (reachPixels * length) / this.pixels);
    this.cursor = time;
    this.mark(place);
    figure.plot.append(this.readout);
    fillReadout(this.readout, this.data, time, readings);
    const [x, width] = [place * this.pixels, this.readout.offsetWidth];
    this.readout.style.left = `${Math.max(0, x + 10 + width <= this.pixels ? x + 10 : x - 10 - width)}px`;
    return readings;
  }

  /**
   * @param {Figure} figure
   * @param {number} time
   */
  choose(figure, time) {
    const bar = this.read(figure, time).find(({ series }) => series.shape === "bars");
    if (bar && figure.root.id === `${this.key}-pauses`) choosePause(this.key, bar.segment);
  }
}

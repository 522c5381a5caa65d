// A group of charts on one time axis, and the view of it that they share.

import { watchAddress, writeAddress } from "./address.js";
import { all, element, one } from "./dom.js";
import { Figure } from "./figure.js";
import { addKeys } from "./keys.js";
import { addLegendButton, hiddenNames } from "./legend.js";
import { addDragging } from "./pointer.js";
import { fillReadout, readingsAt } from "./readout.js";
import { choosePause } from "./stories.js";
import { fillToolbar } from "./toolbar.js";

/** @import { Data, Stretch } from "./data.js" */

export class Charts {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.key = root.dataset.key ?? "";
    /** @type {Data} */
    this.data = JSON.parse(one(root, ".toolbar script").textContent);
    this.figures = all(root, "figure:has(script)").map((figure) => new Figure(figure, this.data));
    this.readout = element("div", { class: "readout", role: "status" });
    /** @type {Stretch} */
    this.view = { from: this.data.from, to: this.data.to };
    this.pixels = 1;
    /**
     * The time being read out.
     * @type {number | undefined}
     */
    this.cursor = undefined;
  }

  start() {
    for (const help of all(this.root, ".help")) help.hidden = false;
    one(this.root, ".toolbar button").addEventListener("click", () => this.zoom(this.data));
    for (const figure of this.figures) {
      figure.root.classList.add("live");
      for (const item of all(figure.root, ".legend li")) addLegendButton(item, `${this.key}.hide`);
      addDragging(this, figure, figure.plot, "select");
      addDragging(this, figure, one(figure.root, ".x"), "pan");
      addKeys(this, figure);
    }
    watchAddress(`${this.key}.view`, (value) => {
      const [from, to] = value.split("_").map(Number.parseFloat);
      this.draw(from <= to ? { from, to } : this.data);
    });
    watchAddress(`${this.key}.hide`, () => this.draw(this.view));
    addEventListener("resize", () => this.draw(this.view));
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
    [this.view, this.pixels] = [this.fitted(wanted), Math.max(this.figures[0].plot.clientWidth, 1)];
    this.unmark();
    const hidden = hiddenNames(`${this.key}.hide`);
    for (const figure of this.figures) figure.draw(this.view, hidden, this.pixels);
    fillToolbar(this);
  }

  /**
   * Shows a stretch by putting it in the address, with the chart that a link should open at.
   * @param {Stretch} wanted
   * @param {Figure} [figure]
   * @param {string} [gesture]
   */
  zoom(wanted, figure, gesture) {
    const { from, to } = this.fitted(wanted);
    const isWhole = from === this.data.from && to === this.data.to;
    // Rounding outwards at the run's ends leaves no sliver to pan to.
    const ends = [from - (from === this.data.from ? 0.0005 : 0), to + (to === this.data.to ? 0.0005 : 0)];
    this.unmark();
    const view = isWhole ? "" : ends.map((time) => time.toFixed(3)).join("_");
    writeAddress({ [`${this.key}.view`]: view, ...(figure && { at: figure.root.id }) }, gesture);
  }

  /**
   * Zooms and pans by a little, as a key or a wheel does.
   * @param {Figure} figure
   * @param {number} factor by which the view grows, around the cursor
   * @param {number} widths by which it moves
   */
  nudge(figure, factor, widths) {
    const { from, to } = this.view;
    const [centre, shift] = [this.cursor ?? this.timeAt(0.5), widths * (to - from)];
    this.zoom({ from: centre - (centre - from) * factor + shift, to: centre + (to - centre) * factor + shift }, figure, "nudge");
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
    if (bar && figure.root.id === `${this.key}-pauses`) choosePause(this.root, bar.segment);
  }
}

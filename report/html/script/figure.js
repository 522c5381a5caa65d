// Redrawing one chart for a view.

import { isHeldInFull, segmentsAround } from "./data.js";
import { all, element, one } from "./dom.js";
import { dateText } from "./format.js";
import { timeTicks, valueTicks } from "./ticks.js";
import { trace } from "./trace.js";

/** @import { Data, Segment, Series, Stretch } from "./data.js" */
/** @import { Tick } from "./ticks.js" */

const [viewWidth, viewHeight] = [10_000, 1000];

/**
 * @param {HTMLElement} axis
 * @param {string} side
 * @param {Tick[]} ticks
 */
function labelAxis(axis, side, ticks) {
  axis.replaceChildren(...ticks.map(({ at, label }) => element("span", { style: `${side}:${100 * at}%` }, label)));
}

export class Figure {
  /**
   * @param {HTMLElement} root
   * @param {Data} data
   * @param {number} index
   */
  constructor(root, data, index) {
    this.root = root;
    this.plot = one(root, ".plot");
    this.data = data;
    this.scale = data.panels[index].scale;
    this.series = data.panels[index].series.map((i) => data.series[i]);
    /**
     * What is drawn of each series.
     * @type {Segment[][]}
     */
    this.shown = [];
  }

  /**
   * @param {Stretch} view
   * @param {Set<string>} hidden the names of series
   * @param {number} pixels the width of the data area
   */
  draw(view, hidden, pixels) {
    const { data, scale } = this;
    const length = view.to - view.from;
    // Seen from afar, single spans are fragments, and the buckets' means are easier to follow.
    const isExact = length < (data.to - data.from) / 4 && isHeldInFull(data, view);
    this.shown = this.series.map((s) => (hidden.has(s.name) ? [] : segmentsAround((isExact && s.exact) || s.segments, view)));
    const top = this.top(view);
    // Far outside the view, a browser draws slowly and wrongly.
    const x = (/** @type {number} */ time) => viewWidth * Math.min(Math.max((time - view.from) / length, -50), 50);
    const height = (/** @type {Series} */ { strip }, /** @type {number} */ value) => {
      if (strip) return strip.bottom + (strip.top - strip.bottom) * Math.min(value / strip.full, 1);
      return scale === "log" ? Math.log1p(value) / Math.log1p(top) : value / top;
    };
    for (const path of all(this.plot, "path")) {
      const { shape = "", series, width } = path.dataset;
      const y = (/** @type {number} */ value) => viewHeight * (1 - Math.min(height(this.series[Number(series)], value), 50));
      const leastWidth = (Math.max(Number(width) * Math.min(pixels / 800, 1.33), 1.2) * viewWidth) / pixels;
      path.setAttribute("d", trace(shape, this.shown[Number(series)], { x, y, leastWidth, leastHeight: 7 }));
    }
    labelAxis(one(this.root, ".x"), "left", timeTicks(data, view, pixels));
    const caption = one(this.root, ".x-label");
    if (data.marking === "clock") caption.textContent = caption.textContent.replace(/[\d-]+$/, dateText(data, view.from));
    if (scale !== "lanes") labelAxis(one(this.root, ".y"), "bottom", valueTicks(scale, top));
  }

  /**
   * Returns the value at the top of the chart.
   * @param {Stretch} view
   */
  top(view) {
    const headroom = 1.05;
    let peak = 0;
    for (const segments of this.shown.filter((_, i) => !this.series[i].strip)) {
      for (const s of segments) {
        if (s.to >= view.from && s.from <= view.to) peak = Math.max(peak, s.value, s.high);
      }
    }
    return headroom * (peak === 0 || this.scale !== "" ? Math.max(peak, 1) : peak);
  }
}

// Redrawing one chart for a view.

import { isHeldInFull, parseChart, segmentsAround } from "./data.js";
import { all, element, one } from "./dom.js";
import { wallClock } from "./format.js";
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
   */
  constructor(root, data) {
    this.root = root;
    this.plot = one(root, ".plot");
    this.data = data;
    this.chart = parseChart(one(root, "script").textContent);
    this.series = this.chart.series;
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
    const { data } = this;
    const { scale, bottom } = this.chart;
    this.plot.style.setProperty("--from", String(view.from));
    this.plot.style.setProperty("--to", String(view.to));
    const length = view.to - view.from;
    // Seen from afar, single spans are fragments, and the buckets' means are easier to follow.
    const isExact = length < (data.to - data.from) / 4 && isHeldInFull(data, view);
    this.shown = this.series.map((s) => (hidden.has(s.name) ? [] : segmentsAround((isExact && s.exact) || s.segments, view)));
    const top = bottom ? this.chart.top : Math.min(this.top(view), this.chart.top); // a log scale stays as it is
    // Far outside the view, a browser draws slowly and wrongly.
    const x = (/** @type {number} */ time) => viewWidth * Math.min(Math.max((time - view.from) / length, -50), 50);
    const height = (/** @type {Series} */ { strip }, /** @type {number} */ value) => {
      if (strip) return strip.bottom + (strip.top - strip.bottom) * Math.min(value / strip.full, 1);
      return bottom ? Math.log(Math.max(value / bottom, 1)) / Math.log(top / bottom) : value / top;
    };
    for (const path of all(this.plot, "path")) {
      const { shape = "", series, width } = path.dataset;
      const y = (/** @type {number} */ value) => viewHeight * (1 - Math.min(height(this.series[Number(series)], value), 50));
      const leastWidth = (Math.max(Number(width) * Math.min(pixels / 800, 1.33), Number(width) && 1.2) * viewWidth) / pixels;
      path.setAttribute("d", trace(shape, this.shown[Number(series)], { x, y, leastWidth, leastHeight: 7 }));
    }
    labelAxis(one(this.root, ".x"), "left", timeTicks(data, view, pixels));
    const [caption, date] = [one(this.root, ".x-label"), wallClock(data, view.from).toJSON()?.slice(0, 10)];
    if (data.marking === "clock") caption.textContent = caption.textContent.replace(/[\d-]+$/, date);
    if (scale !== "lanes" && !bottom) labelAxis(one(this.root, ".y"), "bottom", valueTicks(top, this.plot.clientHeight));
  }

  /**
   * Returns the value at the top of the chart.
   * @param {Stretch} view
   */
  top(view) {
    const headroom = 1.08;
    let peak = 0;
    for (const segments of this.shown.filter((_, i) => !this.series[i].strip)) {
      for (const s of segments) {
        if (s.to >= view.from && s.from <= view.to) peak = Math.max(peak, s.value, s.high);
      }
    }
    return headroom * peak || 1;
  }
}

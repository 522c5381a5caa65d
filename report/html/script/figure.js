// Redrawing one chart for a range of time. It does for a zoomed view what report/internal/panel/frame.go does for the
// whole run, and reuses the paths that figure.go wrote.

import { clamp, isHeldInFull, middleOf, segmentsAround } from "./data.js";
import { all, element, one } from "./dom.js";
import { axisCaption, timeTicks, valueTicks } from "./format.js";

/** @import { Chart, GroupData, Segment, Series, Shape, TimeRange } from "./data.js" */
/** @import { Tick } from "./format.js" */

/**
 * How times and values become coordinates of the SVG.
 * @typedef {object} Placing
 * @property {(time: number) => number} x
 * @property {(value: number) => number} y
 * @property {number} leastWidth of a box
 * @property {number} leastHeight of a box
 */

/** How many widths or heights outside the chart a point may lie. Further out, a browser draws slowly and wrongly. */
const furthestOutside = 50;

export class Figure {
  /**
   * @param {Chart} chart
   * @param {GroupData} group
   */
  constructor(chart, group) {
    this.chart = chart;
    this.group = group;
    this.root = one(document, `#${chart.anchor}`);
    this.plot = one(this.root, ".plot");
    /**
     * A figure that is stacked on another has no time axis of its own.
     * @type {HTMLElement | undefined}
     */
    this.timeAxis = all(this.root, ".x")[0];
    /**
     * For each of the chart's series, the segments that are drawn now.
     * @type {Segment[][]}
     */
    this.shown = [];
  }

  /**
   * @param {TimeRange} view
   * @param {Set<string>} hidden the names of the series to leave out
   * @param {number} pixels the width of the data area
   */
  draw(view, hidden, pixels) {
    const { chart, group } = this;
    // Seen from afar, single bursts of work are specks, and the buckets' means are easier to follow.
    const isClose = view.to - view.from < (group.to - group.from) / 4;
    const isExact = isClose && isHeldInFull(group, view);
    this.shown = chart.series.map((series) => {
      if (hidden.has(series.name) || hidden.has(series.owner)) return [];
      return segmentsAround(isExact && series.exact ? series.exact : series.segments, view);
    });
    const isLog = chart.bottom > 0;
    const top = isLog ? chart.top : Math.min(this.topFor(view), chart.top);

    this.drawPaths(view, top, pixels);
    this.plot.style.setProperty("--from", String(view.from));
    this.plot.style.setProperty("--to", String(view.to));
    if (this.timeAxis) {
      labelAxis(this.timeAxis, "left", timeTicks(group, view, pixels));
      one(this.root, ".x-label span").textContent = axisCaption(group, view);
    }
    if (chart.scale !== "lanes" && !isLog) {
      labelAxis(one(this.root, ".y"), "bottom", valueTicks(top, this.plot.clientHeight));
    }
  }

  /**
   * Returns a value for the top edge that leaves room for all that a view shows.
   * @param {TimeRange} view
   */
  topFor(view) {
    const headroom = 1.08;
    let peak = 0;
    for (const [i, segments] of this.shown.entries()) {
      if (this.chart.series[i].strip) continue;
      for (const { from, to, value, high } of segments) {
        if (to >= view.from && from <= view.to) peak = Math.max(peak, value, high);
      }
    }
    return peak > 0 ? headroom * peak : 1;
  }

  /**
   * @param {TimeRange} view
   * @param {number} top
   * @param {number} pixels
   */
  drawPaths(view, top, pixels) {
    const box = /** @type {SVGSVGElement} */ (this.plot.querySelector("svg")).viewBox.baseVal;
    const paths = all(this.plot, "path");
    for (const [i, { series: index, shape }] of this.chart.layers.entries()) {
      const series = this.chart.series[index];
      const isExtremes = shape !== series.shape;
      /** @type {Placing} */
      const placing = {
        x: (time) => box.width * clamp((time - view.from) / (view.to - view.from), -furthestOutside, furthestOutside),
        y: (value) => box.height * (1 - Math.min(this.heightOf(series, value, top), furthestOutside)),
        leastWidth: isExtremes ? 0 : (leastBarPixels(series, pixels) * box.width) / pixels,
        leastHeight: box.height / 140,
      };
      paths[i].setAttribute("d", pathData(shape, this.shown[index], placing));
    }
  }

  /**
   * Returns how high a value lies, as a fraction of the chart's height.
   * @param {Series} series
   * @param {number} value
   * @param {number} top
   */
  heightOf({ strip }, value, top) {
    const { bottom } = this.chart;
    if (strip) return strip.bottom + (strip.top - strip.bottom) * Math.min(value / strip.full, 1);
    if (bottom > 0) return Math.log(Math.max(value / bottom, 1)) / Math.log(top / bottom);
    return value / top;
  }
}

/**
 * Returns the least width of a series' bars. They get thinner with the chart, but stay thick enough to be seen.
 * @param {Series} series
 * @param {number} pixels the chart's width
 */
function leastBarPixels(series, pixels) {
  if (series.width === 0) return 0;
  const pixelsPerPoint = Math.min(pixels / 800, 4 / 3);
  return Math.max(series.width * pixelsPerPoint, 1.2);
}

/**
 * @param {HTMLElement} axis
 * @param {"left" | "bottom"} side that the ticks' places are measured from
 * @param {Tick[]} ticks
 */
function labelAxis(axis, side, ticks) {
  axis.replaceChildren(...ticks.map(({ at, label }) => element("b", { style: `${side}:${100 * at}%` }, label)));
}

/**
 * Returns the data of an SVG path that draws segments in a shape.
 * @param {Shape} shape
 * @param {Segment[]} segments
 * @param {Placing} placing
 */
function pathData(shape, segments, placing) {
  const { x, y } = placing;
  const point = (/** @type {Segment} */ segment, /** @type {number} */ value) => `${x(middleOf(segment))} ${y(value)}`;
  if (segments.length === 0) return "";
  switch (shape) {
    case "line":
      return `M${segments.map((s) => point(s, s.value)).join("L")}`;
    case "band": {
      const upper = segments.map((s) => point(s, s.high));
      const lower = segments.map((s) => point(s, s.low)).reverse();
      return `M${[...upper, ...lower].join("L")}`;
    }
    case "dots":
      return segments.map((s) => `M${point(s, s.value)}h0`).join("");
    case "steps":
      return segments
        .map((s, i) => {
          const touchesLast = segments[i - 1]?.to === s.from;
          return `${touchesLast ? "L" : "M"}${x(s.from)} ${y(s.value)}H${x(s.to)}`;
        })
        .join("");
    case "ranges":
      return segments.map((s) => (s.high > s.low ? boxData(placing, s, s.low, s.high) : "")).join("");
    default:
      return segments.map((s) => boxData(placing, s, 0, s.value)).join("");
  }
}

/**
 * @param {Placing} placing
 * @param {TimeRange} range
 * @param {number} low
 * @param {number} high
 */
function boxData({ x, y, leastWidth, leastHeight }, range, low, high) {
  const width = Math.max(x(range.to) - x(range.from), leastWidth);
  const height = Math.max(y(low) - y(high), leastHeight);
  const left = (x(range.from) + x(range.to) - width) / 2;
  return `M${left} ${y(low)}h${width}v${-height}h${-width}z`;
}

// The values under the pointer.

import { element } from "./dom.js";
import { fullTimeText, numberText, stretchText } from "./format.js";

/** @import { Data, Segment, Series } from "./data.js" */
/** @import { Figure } from "./figure.js" */
/** @typedef {{series: Series, segment: Segment}} Reading */

/**
 * Returns what each series has at a time. A bar or a dot can be too thin to point at, so if
 * there is none at that time, the nearest within reach counts: that one alone, never a mix of neighbours.
 * @param {Figure} figure
 * @param {number} time
 * @param {number} reach in seconds
 * @returns {Reading[]}
 */
export function readingsAt(figure, time, reach) {
  const near = figure.shown.flatMap((segments, i) => {
    const series = figure.series[i];
    const isThin = series.shape === "bars" || series.shape === "dots";
    const distanceTo = (/** @type {Segment} */ s) => Math.max(s.from - time, time - s.to, 0);
    const [segment] = segments.filter((s) => distanceTo(s) <= (isThin ? reach : 0)).sort((a, b) => distanceTo(a) - distanceTo(b));
    return segment ? [{ series, segment, isThin, distance: distanceTo(segment) }] : [];
  });
  const least = Math.min(...near.filter(({ isThin }) => isThin).map(({ distance }) => distance));
  return near.filter(({ isThin, distance }) => !isThin || distance === least);
}

/**
 * @param {Data} data
 * @param {Reading} reading
 */
function readingLine(data, { series, segment }) {
  const { value, low, high, note } = segment;
  // A single span or pause fills its lane, which says nothing.
  const isPlain = !series.unit || (value === series.strip?.full && note && series.unit.startsWith("%"));
  const amount = isPlain ? "" : `${numberText(value)}${series.unit.startsWith("%") ? "" : " "}${series.unit}`;
  const remarks = [high > low && `${numberText(low)} to ${numberText(high)}`, note, stretchText(data, segment)].filter(Boolean);
  return element("div", {}, series.name && `${series.name}: `, element("b", {}, amount), " ", element("small", {}, remarks.join(", ")));
}

/**
 * @param {HTMLElement} box
 * @param {Data} data
 * @param {number} time
 * @param {Reading[]} readings
 */
export function fillReadout(box, data, time, readings) {
  const lines = readings.map((reading) => readingLine(data, reading));
  box.replaceChildren(element("div", {}, `at ${fullTimeText(data, time)}`), ...(lines.length ? lines : ["nothing drawn here"]));
}

/**
 * Returns the middle of the next segment in a direction, for reading a chart by keyboard.
 * @param {Figure} figure
 * @param {number} time
 * @param {number} direction 1 or -1
 */
export function nextValueTime(figure, time, direction) {
  const middles = figure.shown.flatMap((segments, i) =>
    figure.series[i].shape === "shade" ? [] : segments.map((s) => (s.from + s.to) / 2),
  );
  return middles.filter((middle) => direction * (middle - time) > 0).sort((a, b) => direction * (a - b))[0] ?? time;
}

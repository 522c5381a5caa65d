// The values under the cursor.

import { middleOf } from "./data.js";
import { element } from "./dom.js";
import { fullTimeText, numberText, rangeText } from "./format.js";

/** @import { Segment, Series } from "./data.js" */
/** @import { Figure } from "./figure.js" */

/** @typedef {{series: Series, segment: Segment}} Reading */

/**
 * Returns what each series of a chart has at a time.
 *
 * A bar or a dot can be too thin to point at. So of those, the nearest within reach counts, together with any that
 * are just as near, such as the parts of one pause. A mix of two neighbouring pauses is never returned.
 * @param {Figure} figure
 * @param {number} time
 * @param {number} reach in seconds
 * @returns {Reading[]}
 */
export function readingsAt(figure, time, reach) {
  const distanceTo = (/** @type {Segment} */ { from, to }) => Math.max(from - time, time - to, 0);
  const isThin = (/** @type {Series} */ { shape }) => shape === "bars" || shape === "dots";
  const readings = [];
  let nearestThin = reach;
  for (const [i, series] of figure.chart.series.entries()) {
    const candidates = figure.shown[i].filter((segment) => distanceTo(segment) <= (isThin(series) ? reach : 0));
    const [segment] = candidates.sort((a, b) => distanceTo(a) - distanceTo(b));
    if (!segment) continue;
    readings.push({ series, segment });
    if (isThin(series)) nearestThin = Math.min(nearestThin, distanceTo(segment));
  }
  return readings.filter(({ series, segment }) => !isThin(series) || distanceTo(segment) === nearestThin);
}

/**
 * Writes readings into the box that shows them.
 * @param {HTMLElement} box
 * @param {Figure} figure
 * @param {number} time
 * @param {Reading[]} readings
 */
export function fillReadout(box, figure, time, readings) {
  box.replaceChildren(element("div", {}, `at ${fullTimeText(figure.group, time)}`));
  for (const { series, segment } of readings) {
    const name = series.owner || series.name;
    const amount = element("b", {}, amountText(series, segment));
    const remarks = element("small", {}, remarksOn(figure, segment).join(", "));
    box.append(element("div", {}, name ? `${name}: ` : "", amount, " ", remarks));
  }
  if (readings.length === 0) box.append("Nothing is drawn here.");
}

/**
 * Returns a segment's value with its unit, or "" if the value says nothing.
 * @param {Series} series
 * @param {Segment} segment
 */
function amountText(series, segment) {
  const isOneBurstInALane = series.strip !== null && segment.cards > 0;
  if (series.shape === "shade" || isOneBurstInALane) return "";
  const space = series.unit.startsWith("%") ? "" : " ";
  return numberText(segment.value) + space + series.unit;
}

/**
 * @param {Figure} figure
 * @param {Segment} segment
 */
function remarksOn(figure, segment) {
  const { low, high, cards, largestOf, gcID } = segment;
  const remarks = [];
  if (high > low) remarks.push(`between ${numberText(low)} and ${numberText(high)}`);
  if (cards > 0) {
    const bound = figure.chart.areCardsUpperBounds ? "up to " : "";
    remarks.push(`${bound}${numberText(cards)} ${cards === 1 ? "card" : "cards"}`);
  }
  if (largestOf > 1) remarks.push(`the largest of ${numberText(largestOf)}`);
  if (gcID >= 0) remarks.push(pauseName(gcID));
  return [...remarks, rangeText(figure.group, segment)];
}

/**
 * Names a pause as the log does.
 * @param {number} gcID
 */
export function pauseName(gcID) {
  return `GC(${gcID})`;
}

/**
 * Returns the middle of the next segment in a direction, or the same time if there is none. It is for reading a chart
 * with the keyboard.
 * @param {Figure} figure
 * @param {number} time
 * @param {number} direction 1 for later, or -1 for earlier
 */
export function nextValueTime(figure, time, direction) {
  const segments = figure.shown.filter((_, i) => figure.chart.series[i].shape !== "shade").flat();
  const ahead = segments.map(middleOf).filter((middle) => direction * (middle - time) > 0);
  return ahead.sort((a, b) => direction * (a - b))[0] ?? time;
}

// Numbers and times as text.

/** @import { Data, Stretch } from "./data.js" */

export const [minute, hour, day] = [60, 3600, 86_400];

const numberFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 6 });

/** @param {number} value */
export function numberText(value) {
  return numberFormat.format(value + 0); // adding turns -0 into 0
}

/**
 * Writes seconds as "2d 6h" or "1h 30m 2.5s".
 * @param {number} seconds
 */
export function durationText(seconds) {
  let ms = Math.round(seconds * 1000);
  const parts = [];
  for (const [unit, size] of Object.entries({ d: day * 1000, h: hour * 1000, m: minute * 1000 })) {
    if (ms >= size) parts.push(numberText(Math.floor(ms / size)) + unit);
    ms %= size;
  }
  if (ms > 0 || !parts.length) parts.push(`${numberText(ms / 1000)}s`);
  return parts.join(" ");
}

/**
 * Returns the log's wall clock as a date whose UTC fields are the log's local ones.
 * @param {Data} data
 * @param {number} time
 */
export function wallClock(data, time) {
  return new Date(Math.round(((data.zero ?? 0) + time) * 1000));
}

/**
 * Writes a time as the axis counts it.
 * @param {Data} data
 * @param {number} time
 */
function timeText(data, time) {
  if (data.marking === "seconds") return `${time.toFixed(3)} s`;
  return data.marking === "clock" ? wallClock(data, time).toISOString().slice(11, 23) : durationText(time);
}

/**
 * Writes a time on both of the log's clocks.
 * @param {Data} data
 * @param {number} time
 */
export function fullTimeText(data, time) {
  const counted = data.marking === "seconds" ? timeText(data, time) : durationText(time);
  return data.zero === null ? counted : `${counted} (${wallClock(data, time).toISOString().slice(0, 23).replace("T", " ")})`;
}

/**
 * @param {Data} data
 * @param {Stretch} stretch
 */
export function stretchText(data, { from, to }) {
  const text = data.marking === "clock" && to - from > hour ? fullTimeText : timeText; // a time of day may not tell the day
  return `${text(data, from)} to ${text(data, to)}`;
}

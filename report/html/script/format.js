// Numbers and times as text, and the labels of a zoomed axis. For the whole run, the labels are the same as those that
// report/internal/panel/axis.go makes.

/** @import { GroupData, TimeRange } from "./data.js" */

/** @typedef {{at: number, label: string}} Tick a label at a fraction of an axis' length */

const minute = 60;
const hour = 60 * minute;
const day = 24 * hour;

const numberFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 6, signDisplay: "negative" });

/** @param {number} value */
export function numberText(value) {
  return numberFormat.format(value);
}

/**
 * Writes seconds as "2d 6h" or "1h 30m 2.5s".
 * @param {number} seconds
 */
export function durationText(seconds) {
  let ms = Math.round(seconds * 1000);
  const parts = [];
  for (const [unit, unitMs] of Object.entries({ d: day * 1000, h: hour * 1000, m: minute * 1000 })) {
    if (ms >= unitMs) parts.push(numberText(Math.floor(ms / unitMs)) + unit);
    ms %= unitMs;
  }
  if (ms > 0 || parts.length === 0) parts.push(`${numberText(ms / 1000)}s`);
  return parts.join(" ");
}

/**
 * Returns the date and time of a moment, in the log's time zone. The result's UTC fields are the log's local ones.
 * @param {GroupData} data
 * @param {number} time
 */
function wallClock(data, time) {
  return new Date(Math.round(((data.wallClockAtZero ?? 0) + time) * 1000));
}

/**
 * Returns a moment's date as "2026-03-13", and its time of day as "01:46:40.000".
 * @param {GroupData} data
 * @param {number} time
 */
function wallClockText(data, time) {
  // A damaged log can give a time that is no date.
  const [date = "", timeOfDay = ""] = wallClock(data, time).toJSON()?.split(/[TZ]/) ?? [];
  return { date, timeOfDay };
}

/**
 * Writes a moment in the way that the axis counts time.
 * @param {GroupData} data
 * @param {number} time
 */
function timeText(data, time) {
  if (data.marking === "seconds") return `${time.toFixed(3)} s`;
  return data.marking === "clock" ? wallClockText(data, time).timeOfDay : durationText(time);
}

/**
 * Writes a moment as the time since the start, and as a date too if the log has dates.
 * @param {GroupData} data
 * @param {number} time
 */
export function fullTimeText(data, time) {
  const elapsed = data.marking === "seconds" ? timeText(data, time) : durationText(time);
  if (data.wallClockAtZero === null) return elapsed;
  const { date, timeOfDay } = wallClockText(data, time);
  return `${elapsed} (${date} ${timeOfDay})`;
}

/**
 * @param {GroupData} data
 * @param {TimeRange} range
 */
export function rangeText(data, { from, to }) {
  const needsDates = data.marking === "clock" && to - from > hour;
  const text = needsDates ? fullTimeText : timeText;
  return `${text(data, from)} to ${text(data, to)}`;
}

/**
 * Returns the caption of the time axis. One that shows the time of day says on which date it begins.
 * @param {GroupData} data
 * @param {TimeRange} view
 */
export function axisCaption(data, view) {
  return data.marking === "clock" ? `${data.label}, from ${wallClockText(data, view.from).date}` : data.label;
}

/**
 * Returns the smallest number that is at least size, and is 1, 2 or 5 times a power of ten.
 * @param {number} size
 */
function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 5].find((factor) => factor * power >= size) ?? 10);
}

/**
 * Is like roundStep for a length of time, which is round in minutes, hours or days.
 * @param {number} size
 */
function timeStep(size) {
  if (size <= 10) return roundStep(size);
  const steps = [15, 30, ...[1, 2, 5, 10, 30].map((n) => n * minute), ...[1, 2, 6, 12].map((n) => n * hour)];
  return steps.find((step) => step >= size) ?? day * roundStep(Math.max(1, size / day));
}

/**
 * Returns a tick at each value x of a range for which x + shift is a multiple of step.
 * @param {TimeRange} range
 * @param {number} step
 * @param {number} shift
 * @param {(x: number) => string} labelOf
 * @returns {Tick[]}
 */
function ticksEvery({ from, to }, step, shift, labelOf) {
  const most = 100; // Without a limit, a step too small to change a huge number would never reach the end.
  const first = Math.ceil((from + shift) / step);
  const values = Array.from({ length: most }, (_, i) => (first + i) * step - shift).filter((x) => x <= to);
  return values.map((x) => ({ at: (x - from) / (to - from), label: labelOf(x) }));
}

/**
 * Writes a time of day as exactly as ticks that are step seconds apart need. Midnight is written as its date.
 * @param {GroupData} data
 * @param {number} time
 * @param {number} step
 */
function clockLabel(data, time, step) {
  const { timeOfDay } = wallClockText(data, time);
  if (step < 1) return timeOfDay;
  if (step < minute) return timeOfDay.slice(0, "hh:mm:ss".length);
  if (!timeOfDay.startsWith("00:00")) return timeOfDay.slice(0, "hh:mm".length);
  return wallClock(data, time).toLocaleDateString("en-US", { month: "short", day: "numeric", timeZone: "UTC" });
}

/**
 * Returns the labels of a time axis that is so many pixels long.
 * @param {GroupData} data
 * @param {TimeRange} view
 * @param {number} pixels
 */
export function timeTicks(data, view, pixels) {
  const labelPixels = { seconds: 50, clock: 75, duration: 110 }[data.marking];
  const labels = Math.min(10, Math.max(2, pixels / labelPixels));
  const leastStep = (view.to - view.from) / labels;
  if (data.marking === "seconds") return ticksEvery(view, roundStep(leastStep), 0, numberText);
  const step = timeStep(leastStep);
  if (data.marking === "duration") return ticksEvery(view, step, 0, durationText);
  return ticksEvery(view, step, (data.wallClockAtZero ?? 0) % day, (time) => clockLabel(data, time, step));
}

/**
 * Returns the labels of a linear axis from 0 to top that is so many pixels high.
 * @param {number} top
 * @param {number} pixels
 */
export function valueTicks(top, pixels) {
  const labelPixels = 19;
  return ticksEvery({ from: 0, to: top }, roundStep(top / Math.max(4, pixels / labelPixels)), 0, numberText);
}

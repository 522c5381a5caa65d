// Labels for a zoomed axis. For the whole run they are those of report/internal/panel.

import { day, durationText, hour, minute, numberText, wallClock } from "./format.js";

/** @import { Data, Stretch } from "./data.js" */
/** @typedef {{at: number, label: string}} Tick */

/**
 * Returns 1, 2 or 5 times a power of ten: the least that is at least size.
 * @param {number} size
 */
function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 5].find((factor) => factor * power >= size) ?? 10);
}

/** @param {number} size */
function timeStep(size) {
  if (size <= 10) return roundStep(size);
  const steps = [15, 30, ...[1, 2, 5, 10, 30].map((n) => n * minute), ...[1, 2, 6, 12].map((n) => n * hour)];
  return steps.find((step) => step >= size) ?? day * roundStep(Math.max(1, size / day));
}

/**
 * Ticks the places that are a multiple of step once shifted.
 * @param {Stretch} stretch
 * @param {number} step
 * @param {number} shift
 * @param {(place: number) => string} label
 * @returns {Tick[]}
 */
function ticksEvery({ from, to }, step, shift, label) {
  const first = Math.ceil((from + shift) / step);
  const places = Array.from({ length: 100 }, (_, i) => (first + i) * step - shift).filter((place) => place <= to);
  return places.map((place) => ({ at: (place - from) / (to - from), label: label(place) }));
}

/**
 * @param {Date} date
 * @param {number} step
 */
function clockLabel(date, step) {
  const time = date.toISOString().slice(11, step < 1 ? 23 : step < minute ? 19 : 16);
  return time === "00:00" ? date.toLocaleDateString("en-US", { month: "short", day: "numeric", timeZone: "UTC" }) : time;
}

/**
 * @param {Data} data
 * @param {Stretch} view
 * @param {number} pixels
 */
export function timeTicks(data, view, pixels) {
  const labelPixels = { seconds: 50, clock: 75 }[data.marking] ?? 110;
  const least = (view.to - view.from) / Math.min(10, Math.max(2, pixels / labelPixels));
  if (data.marking === "seconds") return ticksEvery(view, roundStep(least), 0, numberText);
  const step = timeStep(least);
  if (data.marking === "duration") return ticksEvery(view, step, 0, durationText);
  return ticksEvery(view, step, (data.zero ?? 0) % day, (time) => clockLabel(wallClock(data, time), step));
}

/**
 * @param {number} top
 * @param {number} pixels
 */
export function valueTicks(top, pixels) {
  return ticksEvery({ from: 0, to: top }, roundStep(top / Math.max(4, pixels / 19)), 0, numberText);
}

// Segments as SVG path data, in the shapes of report/internal/panel.

/** @import { Segment } from "./data.js" */

/**
 * @typedef {object} Placing in the SVG's units
 * @property {(time: number) => number} x
 * @property {(value: number) => number} y
 * @property {number} leastWidth of a box
 * @property {number} leastHeight
 */

/**
 * @param {Placing} placing
 * @param {Segment} segment
 * @param {number} low
 * @param {number} high
 */
function boxPath({ x, y, leastWidth, leastHeight }, segment, low, high) {
  const width = Math.max(x(segment.to) - x(segment.from), leastWidth);
  const height = Math.max(y(low) - y(high), leastHeight);
  return `M${(x(segment.from) + x(segment.to) - width) / 2} ${y(low)}h${width}v${-height}h${-width}z`;
}

/**
 * @param {string} shape
 * @param {Segment[]} segments
 * @param {Placing} placing
 */
export function trace(shape, segments, placing) {
  const { x, y } = placing;
  const pieces = segments.map((s, i) => {
    const last = segments[i - 1];
    const isJoined = last?.to === s.from;
    const middle = `${x((s.from + s.to) / 2)} ${y(s.value)}`;
    switch (shape) {
      case "steps":
        return `${isJoined ? "V" : `M${x(s.from)} `}${y(s.value)}H${x(s.to)}`;
      case "band":
        return `${last ? "L" : "M"}${x((s.from + s.to) / 2)} ${y(s.high)}`;
      case "line":
        return `${last ? "L" : "M"}${middle}`;
      case "dots":
        return `M${middle}h1`;
      case "ranges":
        return s.high > s.low ? boxPath(placing, s, s.low, s.high) : "";
      default:
        return boxPath(placing, s, 0, s.value);
    }
  });
  if (shape === "band") pieces.push(...segments.map((s) => `L${x((s.from + s.to) / 2)} ${y(s.low)}`).reverse());
  return pieces.join("");
}

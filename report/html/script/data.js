// The data behind a group of time charts, as charts.go writes it. Times are in seconds on the run's clock.

/**
 * @typedef {{from: number, to: number}} Stretch
 * @typedef {Stretch & {value: number, low: number, high: number, note: string}} Segment
 * @typedef {{bottom: number, top: number, full: number}} Strip
 * @typedef {[gap: number, length: number, value: number, note?: string, low?: number, high?: number]} Row
 *
 * @typedef {object} Series
 * @property {string} name
 * @property {string} unit
 * @property {string} shape
 * @property {Strip | null} strip
 * @property {Segment[]} segments
 * @property {Segment[] | null} exact the single spans or pauses inside the details
 *
 * @typedef {object} Data what the charts of a group share
 * @property {number} from
 * @property {number} to
 * @property {number} step a bucket's width
 * @property {string} marking
 * @property {number | null} zero the wall clock at time 0, in seconds since 1970 began in the log's zone
 * @property {[number, number][]} details the stretches that are held in full
 *
 * @typedef {{scale: string, bottom: number, top: number, series: Series[]}} Chart
 */

/**
 * @param {Row[]} rows
 * @returns {Segment[]}
 */
function segmentsIn(rows) {
  const ticksPerSecond = 10_000;
  let end = 0;
  return rows.map(([gap, length, value, note = "", low = 0, high = 0]) => {
    const start = end + gap;
    end = start + length;
    return { from: start / ticksPerSecond, to: end / ticksPerSecond, value, low, high, note };
  });
}

/**
 * @param {string} text
 * @returns {Chart}
 */
export function parseChart(text) {
  const chart = JSON.parse(text);
  for (const series of chart.series) {
    series.segments = segmentsIn(series.segments ?? []);
    series.exact &&= segmentsIn(series.exact);
  }
  return chart;
}

/**
 * Whether the page has every span and pause of a stretch.
 * @param {Data} data
 * @param {Stretch} view
 */
export function isHeldInFull(data, view) {
  const rounding = 0.001;
  return data.details.some(([from, to]) => from - rounding <= view.from && view.to <= to + rounding);
}

/**
 * Returns the segments that a view shows, with one more on each side for lines to run to.
 * @param {Segment[]} segments
 * @param {Stretch} view
 */
export function segmentsAround(segments, view) {
  const first = segments.findIndex((s) => s.to >= view.from);
  const last = segments.findLastIndex((s) => s.from <= view.to);
  return first < 0 ? [] : segments.slice(Math.max(first - 1, 0), last + 2);
}

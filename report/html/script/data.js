// The data behind a group of charts, as figure.go writes it. Times are in seconds on the run's clock.

/** @typedef {{from: number, to: number}} TimeRange */

/**
 * A value that holds for a range of time. See panel.Segment.
 * @typedef {object} Segment
 * @property {number} from
 * @property {number} to
 * @property {number} value
 * @property {number} low
 * @property {number} high the extremes behind the value, which are equal if there are none
 * @property {number} cards how many cards were refined, or 0
 * @property {number} largestOf if over 1, the number of events that the value is the largest of
 * @property {number} gcID the id of the single pause that the segment stands for, or -1
 */

/**
 * Segments as they are stored. Gap is the time since the end of the segment before. Gap and length are in ticks.
 * @typedef {Partial<Record<"gap" | "length" | Exclude<keyof Segment, "from" | "to">, number[]>>} SegmentColumns
 */

/**
 * One quantity of a chart. See panel.Series.
 * @typedef {object} Series
 * @property {string} name
 * @property {string} owner the name of a series that this one is hidden with, or ""
 * @property {string} unit
 * @property {Shape} shape
 * @property {number} width the least width of a bar, in points
 * @property {{bottom: number, top: number, full: number} | null} strip the series' own band of the chart
 * @property {Segment[]} segments
 * @property {Segment[] | null} exact the single bursts of work or pauses inside the group's details
 */

/** @typedef {"steps" | "line" | "band" | "dots" | "bars" | "shade" | "ranges"} Shape */

/**
 * @typedef {object} Chart
 * @property {string} anchor the id of its figure
 * @property {"linear" | "log" | "lanes"} scale
 * @property {number} bottom the value at the bottom edge, which is over 0 only on a log scale
 * @property {number} top the value at the top edge while the whole run is shown
 * @property {boolean} areCardsUpperBounds
 * @property {Series[]} series
 * @property {{series: number, shape: Shape}[]} layers what each path of its SVG draws
 */

/**
 * Charts that share a time axis.
 * @typedef {object} GroupData
 * @property {number} from
 * @property {number} to
 * @property {number} step the width of the timeline's buckets, or 0 if the charts are of several runs
 * @property {"seconds" | "duration" | "clock"} marking how the axis is labelled
 * @property {string} label the axis' caption
 * @property {number | null} wallClockAtZero in seconds since 1970 began in the log's time zone
 * @property {[number, number][]} details the ranges of time for which the page has every burst of work and pause
 * @property {Chart[]} charts
 */

/**
 * @param {string} json
 * @returns {GroupData}
 */
export function parseGroup(json) {
  const group = JSON.parse(json);
  for (const chart of group.charts) {
    for (const series of chart.series) {
      series.segments = segmentsOf(series.segments ?? {});
      if (series.exact) series.exact = segmentsOf(series.exact);
    }
  }
  return group;
}

/**
 * @param {SegmentColumns} columns
 * @returns {Segment[]}
 */
function segmentsOf({ gap = [], length = [], value = [], low, high, cards, largestOf, gcID }) {
  const ticksPerSecond = 10_000;
  let end = 0;
  return value.map((_, i) => {
    const start = end + gap[i];
    end = start + length[i];
    return {
      from: start / ticksPerSecond,
      to: end / ticksPerSecond,
      value: value[i],
      low: low?.[i] ?? 0,
      high: high?.[i] ?? 0,
      cards: cards?.[i] ?? 0,
      largestOf: largestOf?.[i] ?? 0,
      gcID: gcID?.[i] ?? -1,
    };
  });
}

/** How far two times may differ, through rounding, and still be the same. */
export const roundingS = 0.001;

/**
 * Reports whether the page has every burst of work and every pause of a range of time.
 * @param {GroupData} data
 * @param {TimeRange} view
 */
export function isHeldInFull(data, view) {
  return data.details.some(([from, to]) => from - roundingS <= view.from && view.to <= to + roundingS);
}

/**
 * Returns the segments that a view shows, with one more on each side for lines to run to.
 * @param {Segment[]} segments
 * @param {TimeRange} view
 */
export function segmentsAround(segments, view) {
  const first = segments.findIndex((segment) => segment.to >= view.from);
  const last = segments.findLastIndex((segment) => segment.from <= view.to);
  return first < 0 ? [] : segments.slice(Math.max(first - 1, 0), last + 2);
}

/** @param {TimeRange} range */
export function middleOf(range) {
  return (range.from + range.to) / 2;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

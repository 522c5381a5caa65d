// What the keyboard does to the chart in focus.

import { nextValueTime } from "./readout.js";

/** @import { Charts } from "./charts.js" */
/** @import { Figure } from "./figure.js" */

/** @type {Record<string, [factor: number, widths: number]>} */
const keyMoves = { ArrowLeft: [1, -0.25], ArrowRight: [1, 0.25], "+": [0.5, 0], "=": [0.5, 0], "-": [2, 0] };

/**
 * @param {Charts} charts
 * @param {Figure} figure
 */
export function addKeys(charts, figure) {
  figure.plot.tabIndex = 0;
  figure.plot.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (direction && event.shiftKey) {
      const { from, to } = charts.view;
      const time = nextValueTime(figure, charts.cursor ?? (direction > 0 ? from : to), direction);
      charts.read(figure, Math.min(Math.max(time, from), to));
    } else if (event.key === "Enter" && charts.cursor !== undefined) {
      charts.choose(figure, charts.cursor);
    } else if (keyMoves[event.key]) {
      charts.nudge(figure, ...keyMoves[event.key]);
    } else if (event.key === "0" || event.key === "Escape") {
      charts.zoom(charts.data);
    } else {
      return;
    }
    event.preventDefault();
  });
  figure.plot.addEventListener("blur", () => charts.unmark());
}

// What the keyboard does to the chart in focus.

import { nextValueTime } from "./readout.js";

/** @import { Charts } from "./charts.js" */
/** @import { Figure } from "./figure.js" */

/** @type {Record<string, string>} */
const keyMoves = { ArrowLeft: "earlier", ArrowRight: "later", "+": "in", "=": "in", "-": "out", 0: "reset", Escape: "reset" };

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
      charts.move(keyMoves[event.key]);
    } else {
      return;
    }
    event.preventDefault();
  });
  figure.plot.addEventListener("blur", () => charts.unmark());
}

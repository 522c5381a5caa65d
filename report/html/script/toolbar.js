// The bar over the charts: what they show, and how to get more where the page holds too little.

import { isHeldInFull } from "./data.js";
import { all, one } from "./dom.js";
import { durationText, stretchText } from "./format.js";

/** @import { Data, Stretch } from "./data.js" */

/**
 * @param {HTMLElement} toolbar
 * @param {Data} data
 * @param {Stretch} view
 */
export function fillToolbar(toolbar, data, view) {
  const [isAtStart, isAtEnd] = [view.from <= data.from, view.to >= data.to];
  const isWhole = isAtStart && isAtEnd;
  one(toolbar, "output").textContent = `${isWhole ? "The whole run" : "Zoomed"}: ${stretchText(data, view)}`;
  /** @type {Record<string, boolean>} */
  const isUseless = { earlier: isAtStart, later: isAtEnd, out: isWhole, reset: isWhole };
  // Not "disabled", which would take the keyboard's focus away.
  for (const button of all(toolbar, "[data-move]")) button.ariaDisabled = String(Boolean(isUseless[button.dataset.move ?? ""]));

  const fewestSteps = 40;
  const notice = one(toolbar, ".notice");
  notice.hidden = isWhole || view.to - view.from >= fewestSteps * data.step;
  const steps = `steps of ${durationText(data.step > 10 ? Math.round(data.step) : data.step)} or more`;
  const hasSpans = data.series.some(({ shape, strip, exact }) => shape === "bars" && strip && exact?.length);
  const held = isHeldInFull(data, view)
    ? `Every pause${hasSpans ? " and working span" : ""} here is drawn; the other lines are in ${steps}.`
    : `The page holds the lines of this stretch only in ${steps}.`;
  one(notice, "span").textContent = data.inputs ? `${held} For more:` : `${held} For more, run report on one log.`;
  one(notice, ".copyable").hidden = !data.inputs;
  const [from, to] = [Math.floor(view.from * 1000) / 1000, Math.ceil(view.to * 1000) / 1000];
  const run = data.run ? ` --run ${data.run}` : "";
  one(notice, "code").textContent = `g1refine report -o zoom.html --from ${from}s --to ${to}s${run} ${data.inputs}`;
}

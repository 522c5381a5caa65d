// The bar under zoomed charts: what they show, and how to get more where the page holds too little.

import { isHeldInFull } from "./data.js";
import { one } from "./dom.js";
import { durationText, stretchText } from "./format.js";

/** @import { Charts } from "./charts.js" */

/** @param {Charts} charts */
export function fillToolbar({ root, data, view }) {
  const fewestSteps = 40;
  const [toolbar, notice] = [one(root, ".toolbar"), one(root, ".notice")];
  toolbar.hidden = view.from <= data.from && view.to >= data.to;
  one(toolbar, "output").textContent = `Zoomed: ${stretchText(data, view)}`;
  notice.hidden = view.to - view.from >= fewestSteps * data.step;
  const steps = `steps of ${durationText(data.step > 10 ? Math.round(data.step) : data.step)} or more`;
  const held = isHeldInFull(data, view) ? "Every pause and span here is drawn, and the lines in" : "The page holds this stretch only in";
  one(notice, "span").textContent = `${held} ${steps}. For more:`;
  const [from, to] = [Math.floor(view.from * 1000) / 1000, Math.ceil(view.to * 1000) / 1000];
  one(notice, "code").textContent = `g1refine report -o zoom.html --from ${from}s --to ${to}s ${root.dataset.inputs}`;
}

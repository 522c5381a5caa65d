// Choosing a pause, to show its story.

import { watchAddress, writeAddress } from "./address.js";
import { all, one } from "./dom.js";

/** @import { Segment } from "./data.js" */

/**
 * Shows one story, at first the longest pause's, or, for a pause that has none here, the command that tells it.
 * @param {HTMLElement} article
 */
export function addStories(article) {
  watchAddress(`${article.id}.pause`, (chosen) => {
    const sections = all(article, ".stories section");
    const name = chosen || (sections[0]?.dataset.name ?? "");
    for (const section of sections) {
      section.hidden = section.dataset.name !== name;
      document.querySelector(`[href="#${section.id}"]`)?.closest("tr")?.classList.toggle("chosen", !section.hidden);
    }
    const id = /^GC\((\d+)\)$/.exec(name)?.[1];
    const untold = one(article, "p.story");
    untold.hidden = !id || sections.some((section) => !section.hidden);
    one(untold, "span").textContent = `The page has the stories of the longest pauses only. For that of ${name}:`;
    one(untold, "code").textContent = `g1refine pauses --gc ${id} ${article.dataset.inputs}`;
  });
}

/**
 * Shows the story of the pause that a bar stands for, under the chart. Nothing moves, so that a second click lands on the chart too.
 * @param {HTMLElement} article
 * @param {Segment} bar one pause, or the longest of its kind in a bucket
 */
export function choosePause(article, bar) {
  const rounding = 0.001;
  const isInBar = (/** @type {number} */ end) => bar.from - rounding <= end && end <= bar.to + rounding;
  const story = all(article, ".stories section").find(({ dataset }) => isInBar(Number(dataset.end)));
  const name = bar.note.startsWith("GC(") ? bar.note : story?.dataset.name;
  if (name) writeAddress({ [`${article.id}.pause`]: name, at: `${article.id}-pauses` }, "pause");
}

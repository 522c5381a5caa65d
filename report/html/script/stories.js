// Choosing a pause, to show its story.

import { watchAddress } from "./address.js";
import { all, one } from "./dom.js";
import { follow, goTo } from "./links.js";

/** @import { Segment } from "./data.js" */

/**
 * Shows one story, at first the longest pause's, or, for a pause that has none here, the command that tells it.
 * @param {HTMLElement} stories
 * @param {string} inputs
 */
export function addStories(stories, inputs) {
  watchAddress(`${stories.dataset.key}.pause`, (chosen) => {
    const sections = all(stories, "section");
    const name = chosen || (sections[0]?.dataset.name ?? "");
    for (const section of sections) {
      section.hidden = section.dataset.name !== name;
      document.querySelector(`[href="#${section.id}"]`)?.closest("tr")?.classList.toggle("chosen", !section.hidden);
    }
    const id = /^GC\((\d+)\)$/.exec(name)?.[1];
    const untold = one(stories, "p.story");
    untold.hidden = !id || sections.some((section) => !section.hidden);
    one(untold, "span").textContent = `The page has the stories of the worst pauses only. For that of ${name}:`;
    one(untold, "code").textContent = `g1refine pauses --gc ${id} ${inputs}`;
  });
}

/**
 * Goes to the story of the pause that a bar stands for.
 * @param {string} key the run's
 * @param {Segment} bar one pause, or the longest of its kind in a bucket
 */
export function choosePause(key, bar) {
  const rounding = 0.001;
  const isSingle = bar.note.startsWith("GC(");
  const story = all(document, `#${key}-stories section`).find(({ dataset }) => {
    const end = Number(dataset.end);
    return bar.from - rounding <= end && end <= bar.to + rounding && (!isSingle || dataset.name === bar.note);
  });
  if (story) follow(one(document, `[href="#${story.id}"]`));
  else if (isSingle) goTo(`${key}-stories`, { [`${key}.pause`]: bar.note });
}

// Brings a page to life. It already reads and prints without any of this.

import { Charts } from "./charts.js";
import { addCopyButton } from "./copy.js";
import { all } from "./dom.js";
import { addFilter } from "./filter.js";
import { addLinks } from "./links.js";
import { makeSortable } from "./sort.js";
import { addStories } from "./stories.js";

/** @param {boolean} isOpen */
function unfold(isOpen) {
  for (const details of all(document, "details")) details.toggleAttribute("open", isOpen);
}

export function main() {
  unfold(false);
  addEventListener("beforeprint", () => unfold(true));
  all(document, ".copyable").forEach(addCopyButton);
  all(document, "#filter").forEach(addFilter);
  all(document, "table[data-key]").forEach(makeSortable);
  const groups = all(document, ".charts").map((root) => new Charts(root));
  for (const charts of groups) charts.start();
  for (const stories of all(document, ".stories")) {
    addStories(stories, groups.find(({ key }) => key === stories.dataset.key)?.data.inputs ?? "LOG");
  }
  addLinks();
}

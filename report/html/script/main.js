// Brings a page to life. It already reads and prints without any of this.

import { Charts } from "./charts.js";
import { addCopyButton } from "./copy.js";
import { all } from "./dom.js";
import { addFilter } from "./filter.js";
import { addLinks } from "./links.js";
import { makeSortable } from "./sort.js";
import { addStories } from "./stories.js";

export function main() {
  addEventListener("beforeprint", () => {
    for (const details of all(document, "details")) details.setAttribute("open", "");
  });
  all(document, ".copyable").forEach(addCopyButton);
  all(document, "#filter").forEach(addFilter);
  all(document, "table[data-key]").forEach(makeSortable);
  for (const root of all(document, "[data-key]:has(> .toolbar)")) new Charts(root).start();
  all(document, "article:has(.stories)").forEach(addStories);
  addLinks();
}

// Makes a page interactive. The page already reads and prints without any of this.
//
// All that the reader changes, such as a zoom or a table's order, is written to the page's address (address.js), and
// the page redraws itself from there. So Back, a reload and a shared link need no code of their own.

import { ChartGroup } from "./charts.js";
import { all, element, one } from "./dom.js";
import { startIndex } from "./index.js";
import { PauseChooser } from "./pauses.js";
import { keepPlace } from "./place.js";
import { makeSortable } from "./tables.js";

export function main() {
  addEventListener("beforeprint", () => {
    for (const details of all(document, "details")) details.setAttribute("open", "");
  });
  all(document, ".copyable").forEach(addCopyButton);
  for (const table of all(document, "table[data-key]")) makeSortable(table);
  all(document, "#runs").forEach(startIndex);
  for (const root of all(document, "article, main[data-key]")) {
    const charts = root.querySelector(".toolbar") ? new ChartGroup(root) : undefined;
    charts?.start();
    if (root.querySelector(".stories")) new PauseChooser(root, charts).start();
  }
  keepPlace();
  document.documentElement.classList.add("interactive");
}

/**
 * Puts a button beside a flag or a command that copies it.
 * @param {HTMLElement} holder
 */
function addCopyButton(holder) {
  const code = one(holder, "code");
  const button = element("button", { type: "button", "aria-live": "polite" }, "Copy");
  button.addEventListener("click", () => {
    // The newer way, navigator.clipboard, is missing from a page that is served over plain HTTP.
    getSelection()?.selectAllChildren(code);
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  });
  button.addEventListener("blur", () => {
    button.textContent = "Copy";
  });
  holder.append(button);
}

// A button beside each flag and command.

import { element, one } from "./dom.js";

/** @param {HTMLElement} holder */
export function addCopyButton(holder) {
  const code = one(holder, "code");
  const button = element("button", { type: "button", "aria-live": "polite" }, "Copy");
  button.addEventListener("click", () => {
    // The newer way, navigator.clipboard, is missing from a page served over plain HTTP.
    getSelection()?.selectAllChildren(code);
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  });
  button.addEventListener("blur", () => {
    button.textContent = "Copy";
  });
  holder.append(button);
}

// A button beside each flag and command.

import { element, one } from "./dom.js";

/** @param {HTMLElement} holder */
export function addCopyButton(holder) {
  const code = one(holder, "code");
  const button = element("button", { type: "button", "aria-live": "polite" }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      // A page served over plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(code);
      button.textContent = "Selected: press Ctrl+C";
    }
  });
  button.addEventListener("blur", () => {
    button.textContent = "Copy";
  });
  holder.append(button);
}

// The state of the page, which lives in its address after the "#", as in "#run-1.view=10.000_18.000&at=run-1-rate".

/** The event that is sent after the script has changed the address. The browser sends none for that. */
export const addressWritten = "addresswritten";

/** Returns the address's fields. A plain link to an element, such as "#terms", has none. */
export function addressFields() {
  return new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
}

/**
 * Returns a field's value, or "" if the address has no such field.
 * @param {string} name
 */
export function readAddress(name) {
  return addressFields().get(name) ?? "";
}

/**
 * Returns the part of the address from the "#" on, with some fields changed. An empty value removes its field.
 * @param {Record<string, string>} changes
 */
function hashWith(changes) {
  const fields = addressFields();
  for (const [name, value] of Object.entries(changes)) {
    if (value) fields.set(name, value);
    else fields.delete(name);
  }
  // Brackets are legal here, and keep a name such as GC(21) readable.
  return `#${fields}`.replaceAll("%28", "(").replaceAll("%29", ")");
}

/** @param {string} hash */
function isCurrentHash(hash) {
  return hash === (location.hash || "#");
}

/**
 * Changes some fields, as a step that Back undoes. Changes in a row that name the same gesture, such as the
 * keystrokes of one search, make a single step.
 * @param {Record<string, string>} changes
 * @param {string} gesture
 */
export function writeAddress(changes, gesture = "") {
  const hash = hashWith(changes);
  if (isCurrentHash(hash)) return;
  if (gesture && history.state === gesture) history.replaceState(gesture, "", hash);
  else history.pushState(gesture, "", hash);
  dispatchEvent(new Event(addressWritten));
}

/**
 * Notes some fields that the page already shows. That makes no step for Back, and tells no watcher.
 * @param {Record<string, string>} changes
 */
export function noteInAddress(changes) {
  const hash = hashWith(changes);
  if (!isCurrentHash(hash)) history.replaceState(history.state, "", hash);
}

/**
 * Calls show with a field's value, now and whenever the value changes.
 * @param {string} name
 * @param {(value: string) => void} show
 */
export function watchAddress(name, show) {
  let shown = readAddress(name);
  show(shown);
  const showIfChanged = () => {
    if (readAddress(name) === shown) return;
    shown = readAddress(name);
    show(shown);
  };
  addEventListener(addressWritten, showIfChanged);
  addEventListener("hashchange", showIfChanged);
}

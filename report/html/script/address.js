// The view lives in the address, after the #, so that Back, a reload and a shared link all show the same thing.

function addressFields() {
  return new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
}

/** @param {string} name */
export function readAddress(name) {
  return addressFields().get(name) ?? "";
}

/**
 * Sets some fields, and drops the empty ones. Back undoes it, together with the changes just before it by the same gesture.
 * @param {Record<string, string>} changes
 * @param {string} gesture
 */
export function writeAddress(changes, gesture = "") {
  const fields = addressFields();
  for (const [name, value] of Object.entries(changes)) {
    if (value) fields.set(name, value);
    else fields.delete(name);
  }
  const hash = `#${fields}`.replaceAll("%28", "(").replaceAll("%29", ")");
  if (hash === (location.hash || "#")) return;
  history[gesture && history.state === gesture ? "replaceState" : "pushState"](gesture, "", hash);
  dispatchEvent(new Event("hashchange"));
}

/**
 * Calls show with a field's value, now and whenever it changes.
 * @param {string} name
 * @param {(value: string) => void} show
 */
export function watchAddress(name, show) {
  /** @type {string | undefined} */
  let shown;
  const watcher = () => {
    if (readAddress(name) === shown) return;
    shown = readAddress(name);
    show(shown);
  };
  addEventListener("hashchange", watcher);
  watcher();
}

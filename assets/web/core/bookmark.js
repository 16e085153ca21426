// Where a live view's playhead stands, kept for a reload and for Explore.

/** @typedef {{run: string, step: number, playing: boolean, linked: number}} Bookmark */

/**
 * The bookmark of a form's view in this tab, after `value` has replaced it if there is one.
 * @param {string} form
 * @param {Bookmark} [value]
 * @returns {Bookmark | null}
 */
export function bookmark(form, value) {
  const key = `gdvm-playhead ${form}`;
  try {
    if (value) sessionStorage.setItem(key, JSON.stringify(value));
    return JSON.parse(sessionStorage.getItem(key) ?? "null");
  } catch {
    return null; // Storage is blocked: a reload then plays from the start.
  }
}

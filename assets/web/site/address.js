// The page's address, which holds its state under the names that the app's links use.

/** @import { Place } from "./course.js" */

const FRAME = ["embed", "theme"]; // These stay from page to page.

export const query = () => new URLSearchParams(location.search);

export const isEmbedded = () => ["", "true", "1"].includes(query().get("embed") ?? "false");

/** The parameters of these names that the address has. @param {string[]} names @returns {Place} */
export function given(names) {
  return Object.fromEntries([...query()].filter(([name]) => names.includes(name)));
}

/** The whole address of a state. Empty values are left out. @param {Place} state */
export function addressOf(state) {
  const parts = Object.entries({ ...given(FRAME), ...state }).filter(([, value]) => value);
  const address = new URL(location.pathname, location.href);
  address.search = new URLSearchParams(parts).toString();
  return address.href;
}

/** Settings leave no entry in the history, so Back leads to the page before. @param {Place} state */
export function keepInAddress(state) {
  try {
    if (addressOf(state) !== location.href) history.replaceState(null, "", addressOf(state));
  } catch {
    // Safari refuses after a hundred changes in ten seconds, as under a held arrow key.
  }
}

/** Go to another page of the site. @param {string} address */
export function go(address) {
  history.pushState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

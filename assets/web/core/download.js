// Handing a file to the browser's downloads.

import { el } from "./dom.js";

const KEPT = 600_000; // Milliseconds for which a file stays, while the browser asks where to put it.

/** @param {Blob} file @param {string} name */
export function download(file, name) {
  const href = URL.createObjectURL(file);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT);
}

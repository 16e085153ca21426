// The dialog for sharing a link or a frame.

import { el } from "../core/dom.js";
import { hint, openDialog, textToCopy } from "../lesson/parts.js";
import { addressOf } from "./address.js";

/** @import { Place } from "./course.js" */

/** @param {{ state: Place, shared: Place }} page @param {string} title */
export function openShare({ state, shared }, title) {
  // In a frame, each student takes a lesson's step with their own seed.
  const framed = shared.review ? state : shared;
  const frame = el("iframe", { src: addressOf({ ...framed, embed: "true" }), title });
  Object.assign(frame, { width: "100%", height: "720" }).setAttribute("style", "border: 0");
  const fields = [
    textToCopy("Link", addressOf({ ...shared, embed: "" }), 2),
    textToCopy("For your own page", frame.outerHTML, 4),
  ];
  const about = "Both open this page with its settings. Neither holds your answers.";
  openDialog(document.body, "Share", ...fields, hint(about));
}

// Small elements that the parts of a lesson share.

import { el, setText } from "../core/dom.js";

/** `html` is the lesson's own, made in Python. A student's text never goes through here. */
export const prose = (html = "") => el("div", { className: "prose", innerHTML: html });

export const hint = (text = "") => el("p", { className: "hint" }, text);

/** A remark that stands out. It is hidden while it has no text. */
export const caution = (text = "") => el("p", { className: "caution", role: "status" }, text);

/** @param {string} label @param {HTMLElement} input */
export const field = (label, input) => el("label", {}, el("strong", {}, label), input);

/** A field whose text is selected for copying. @param {string} label @param {string} value @param {number} rows */
export function textToCopy(label, value, rows) {
  const text = el("textarea", { value, rows, readOnly: true, onfocus: () => text.select() });
  text.autofocus = true; // A dialog gives the focus to the first such field.
  return field(label, text);
}

/** @param {string} label @param {() => void} onclick @param {string} className */
export const button = (label, onclick, className = "button") =>
  el("button", { type: "button", className, onclick }, label);

/** @type {WeakMap<HTMLElement, string>} */
const written = new WeakMap();

/** Only a change is written, so that a screen reader hears it once. @param {HTMLElement} node @param {string} html */
export function setHtml(node, html) {
  if (written.get(node) !== html) node.innerHTML = html;
  written.set(node, html);
}

/** @param {HTMLElement} parent @param {string} title @param {HTMLElement[]} parts */
export function openDialog(parent, title, ...parts) {
  const close = button("Close", () => dialog.close());
  const heading = el("header", {}, el("h2", {}, title), close);
  const about = { ariaLabel: title, onclose: () => dialog.remove() };
  const dialog = el("dialog", about, heading, ...parts);
  parent.append(dialog);
  dialog.showModal();
  return dialog;
}

/** A bar that tells how far the server has come with something. */
export class Progress {
  constructor() {
    this.text = el("span");
    this.bar = el("progress");
    this.node = el("label", { className: "progress", hidden: true }, this.text, this.bar);
  }

  /** @param {[number, string]} [progress] The share and its words, or nothing to hide the bar. */
  show(progress) {
    this.node.hidden = !progress;
    this.bar.value = progress?.[0] ?? 0;
    setText(this.text, progress?.[1] ?? "");
  }
}

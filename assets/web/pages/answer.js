// The field for a student's own words. Streamlit's text area reports only when the cursor leaves
// it, so this one saves to the server while it is typed in.

import { el, setText } from "../core/dom.js";
import { ask } from "../core/network.js";

const GAP = 1000; // Milliseconds between saves.

/** @typedef {{lesson: string, question: string, text: string, longest: number}} Data */

export default class Answer {
  /** @param {HTMLElement} root @param {string} api */
  constructor(root, api) {
    this.root = root;
    this.api = api;
    /** @type {Data | null} */
    this.data = null;
    /** @type {(name: string, value: unknown) => void} */
    this.send = () => {};
    this.saved = "";
    this.saving = false;
    /** @type {Set<string>} What was saved from here, which the page may send back late. */
    this.own = new Set();
    this.field = el("textarea", { ariaLabel: "Your answer", rows: 4 });
    this.field.oninput = () => this.keepSaving();
    // Streamlit and the live view would take the letters for their shortcuts.
    this.field.onkeydown = (/** @type {Event} */ event) => event.stopPropagation();
    this.flush = () => this.unsaved && this.save();
    this.field.onblur = this.flush;
    addEventListener("pagehide", this.flush);
    this.status = el("p", { className: "quiet", role: "status" });
    root.className = "view own-words";
    root.append(this.field, this.status);
  }

  get unsaved() {
    return this.field.value !== this.saved;
  }

  /** @param {Data} data @param {(name: string, value: unknown) => void} send */
  update(data, send) {
    const changedElsewhere = data.text !== this.data?.text && !this.own.has(data.text);
    if (changedElsewhere && !this.unsaved) this.field.value = this.saved = data.text;
    this.field.maxLength = data.longest;
    this.data = data;
    this.send = send;
  }

  /** It goes on after the field has left the page, and tries again while the server is away. */
  async keepSaving() {
    if (this.saving) return;
    this.saving = true;
    while (this.unsaved) {
      await this.save();
      await new Promise((resolve) => setTimeout(resolve, GAP));
    }
    this.saving = false;
  }

  async save() {
    if (!this.data) return;
    const { lesson, question } = this.data;
    const text = this.field.value;
    if (text) this.own.add(text);
    const body = JSON.stringify({ lesson, question, text });
    // With keepalive, the request outlasts a page that is being closed or reloaded.
    const answer = await ask(`${this.api}/answers`, { method: "PUT", body, keepalive: true });
    setText(this.status, answer.error ? `Not saved yet. ${answer.error}` : answer.problem);
    if (answer.error) return;
    const wasAnswered = Boolean(this.saved.trim());
    this.saved = text;
    // The page ticks off the step, and counts the answers.
    if (Boolean(text.trim()) !== wasAnswered && this.root.isConnected) this.send("answered", true);
    this.keepSaving(); // In case this save has overtaken a later one.
  }

  destroy() {
    removeEventListener("pagehide", this.flush);
    this.root.remove();
    this.flush();
  }
}

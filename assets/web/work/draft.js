// A written answer while it is being typed.

import { randomId } from "./entries.js";

/** @import { Answer, Asked } from "./entries.js" */
/** @import { Worksheet } from "./worksheet.js" */

/** Each save adds the whole text to the log, so a longer text is saved less often. @param {string} text */
const millisecondsUntilSaved = (text) => Math.min(2000 + 20 * text.length, 30_000);

/** Call `save` when the field loses the focus or leaves the page, and on `pagehide`. */
export class Draft {
  /** @param {Worksheet} sheet @param {Asked} asked */
  constructor(sheet, asked) {
    this.sheet = sheet;
    this.asked = asked;
    this.text = "";
    this.savedText = "";
    /** The entry whose text the field began from. A save replaces that one alone. */
    this.basis = "";
    this.timer = 0;
    this.catchUp();
  }

  /** Take up what another tab wrote, unless something is unsaved here. Returns the field's text. */
  catchUp() {
    if (this.text === this.savedText) {
      const [latest] = this.sheet.answers(this.asked);
      this.basis = latest?.id ?? "";
      this.text = this.savedText = latest?.answer ?? "";
    }
    return this.text;
  }

  /** What other tabs wrote without having seen this text. @returns {Answer[]} */
  get others() {
    return this.sheet.answers(this.asked).filter(({ id, answer }) => id !== this.basis && answer);
  }

  /** @param {string} text */
  type(text) {
    this.text = text;
    this.timer ||= setTimeout(() => this.save(), millisecondsUntilSaved(text));
  }

  /** @param {Answer[]} [dropped] Those of `others` that the student no longer wants. */
  save(dropped = []) {
    clearTimeout(this.timer);
    this.timer = 0;
    if (this.text === this.savedText && !dropped.length) return;
    const after = [this.basis, ...dropped.map(({ id }) => id)].filter(Boolean);
    [this.basis, this.savedText] = [randomId(), this.text];
    this.sheet.add({ ...this.asked, kind: "answer", answer: this.text, after }, this.basis);
  }
}

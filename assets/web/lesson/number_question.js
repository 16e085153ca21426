// A question that is answered with a number, which may be worked out from the run on screen.

import { el, setText } from "../core/dom.js";
import { isWithin, readNumber } from "./numbers.js";
import { button, caution, hint, setHtml } from "./parts.js";
import { box } from "./questions.js";

/** @import { StepView } from "./step.js" */
/** @import { NumberForm, Question } from "./types.js" */

const UNITS = { percent: "%", points: "points", "": "" };

export class NumberQuestion {
  /** @param {Question} question @param {NumberForm} form @param {StepView} view */
  constructor(question, form, view) {
    this.question = question;
    this.form = form;
    this.view = view;
    /** The id of the answer that the field shows. */
    this.answerId = "";
    this.input = el("input", {
      ariaLabel: "Your number",
      inputMode: "decimal",
      enterKeyHint: "done",
      autocomplete: "off",
      onchange: () => this.save(),
      oninput: () => setText(this.problem, ""),
    });
    // A phone's number pad may have no minus.
    this.sign = button("+/−", () => this.changeSign(), "button sign");
    this.sign.ariaLabel = "Change the sign";
    const label = form.isWithheld ? "Save my answer" : "Check my answer";
    this.submit = el("button", { className: "primary" }, label);
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      this.finish();
    };
    const parts = [this.sign, this.input, UNITS[form.unit], this.submit];
    const row = el("form", { className: "number", onsubmit }, ...parts);
    this.problem = caution();
    this.hint = hint();
    this.told = el("div", { ariaLive: "polite", tabIndex: -1 });
    this.node = box(question, "Work it out.", row, this.problem, this.hint, this.told);
  }

  /** The right value and its tolerance. It is empty while it is withheld or not yet known. */
  get right() {
    const { run, explanation } = this.view;
    if (!this.form.needsRun) return this.question.right;
    return (run && explanation.numbers?.[this.question.asked.question]) || "";
  }

  get canAnswer() {
    return Boolean(this.form.isWithheld ? this.view.run || !this.form.needsRun : this.right);
  }

  changeSign() {
    const typed = this.input.value.trim();
    this.input.value = /^[-−]/.test(typed) ? typed.slice(1) : `-${typed}`;
    this.input.focus();
    if (/\d/.test(typed)) this.save();
  }

  /** Log the number with the run on screen. Returns whether it could be read. */
  save() {
    const hasDecimalComma = (1.5).toLocaleString().includes(",");
    const isInHundredths = Boolean(this.form.unit);
    const { number, problem } = readNumber(this.input.value, isInHundredths, hasDecimalComma);
    setText(this.problem, problem);
    if (problem || !this.canAnswer) return false;
    const run = this.form.needsRun ? this.view.run : null;
    this.view.sheet.giveNumber(this.question.asked, number, run);
    return true;
  }

  finish() {
    if (!this.save()) return;
    if (!this.form.isWithheld) this.view.sheet.show(this.question.asked, this.right);
    this.view.redraw();
    if (!this.form.isWithheld) this.told.focus();
  }

  /** @param {string} answer @param {string} right */
  verdict(answer, right) {
    const value = el("strong", {}, `${right} ${UNITS[this.form.unit]}`.trim());
    const subject = this.form.needsRun ? "For the run that you used, the" : "The";
    const isRight = isWithin(answer, right);
    const words = `${isRight ? "Right." : "That is not it."} ${subject} answer is `;
    return el("p", { className: isRight ? "verdict right" : "verdict" }, words, value, ".")
      .outerHTML;
  }

  /** @param {import("../work/entries.js").Answer | undefined} given */
  advice(given) {
    const { needsRun, isWithheld, tolerance } = this.form;
    if (!this.canAnswer) return "This needs a finished run that has such a value.";
    if (!(given && isWithheld)) {
      return `${needsRun ? "Use the run on screen. " : ""}${tolerance}`;
    }
    const isOfAnotherRun = needsRun && given.run !== this.view.run?.run;
    const kept = isOfAnotherRun ? "is saved for an earlier run of yours" : "is saved";
    return `Your answer ${kept}. This lesson does not tell the right one.`;
  }

  update() {
    const { sheet } = this.view;
    const given = sheet.answers(this.question.asked).find(({ numeric }) => numeric);
    const shown = given && sheet.shown(this.question.asked);
    if (given && given.id !== this.answerId) this.input.value = given.answer;
    this.answerId = given?.id ?? "";
    this.input.readOnly = Boolean(shown);
    this.sign.hidden = Boolean(shown);
    this.submit.hidden = Boolean(shown);
    this.submit.disabled = !this.canAnswer;
    setText(this.hint, shown ? "" : this.advice(given));
    setHtml(this.told, given && shown ? this.verdict(given.answer, shown.right) : "");
    return Boolean(this.form.isWithheld ? given : shown);
  }
}

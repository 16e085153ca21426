// Asking a student: for their name in class, for a prediction or a vote, and for their own words.

import { el, setText } from "../core/dom.js";
import { Draft } from "../work/draft.js";
import { returnCodeBox } from "../work/return_code.js";
import { button, field, hint, prose, setHtml } from "./parts.js";

/** @import { Worksheet } from "../work/worksheet.js" */
/** @import { Part, StepView } from "./step.js" */
/** @import { Question } from "./types.js" */

export const LONGEST_NAME = 100;
const WHO =
  " Your teacher sees your answers and results under this name. " +
  "The votes and the wall that the class sees show no names.";
const LEAVING = ["pagehide", "visibilitychange"];
const VOTE_IS_IN = "Your vote is in. You can change it until your teacher reveals the answer.";

/** @param {Question} question @param {string} lead @param {HTMLElement[]} fields */
export function box(question, lead, ...fields) {
  const words = Object.assign(prose(question.html), { id: `asked-${question.asked.question}` });
  words.firstElementChild?.prepend(el("strong", {}, lead), " ");
  const node = el("div", { className: "box question", role: "group" }, words, ...fields);
  node.setAttribute("aria-labelledby", words.id);
  return node;
}

/** How the student's prediction compares with the right one, as HTML. @param {Question} question @param {Worksheet} sheet @param {boolean} wasTried */
export function verdict({ asked, options, right }, sheet, wasTried) {
  const answer = sheet.answer(asked);
  const html = (/** @type {string} */ option) => options[asked.options.indexOf(option)];
  if (!right || !answer || asked.numeric) return "";
  if (answer === right) {
    return `<p class="verdict right">You predicted rightly: <strong>${html(right)}</strong></p>`;
  }
  const usual = wasTried ? "What usually happens" : "The answer";
  return `<p class="verdict">You predicted: ${html(answer)}<br>${usual}: <strong>${html(right)}</strong></p>`;
}

/** @param {StepView} view @returns {Part} */
export function nameForm(view) {
  const input = el("input", { maxLength: LONGEST_NAME, autocomplete: "name", required: true });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    view.sheet.sign(input.value.trim());
    view.redraw();
  };
  const submit = el("button", { className: "primary" }, "Go on");
  const node = el(
    "div",
    { className: "box question" },
    el("p", {}, el("strong", {}, "Who are you?"), WHO),
    el("form", { onsubmit }, field("Name or student number", input), submit),
    returnCodeBox(/** @type {any} */ (view.sheet.store)),
  );
  const update = () => {
    node.hidden = Boolean(view.sheet.name);
    return node.hidden;
  };
  return { node, update };
}

/** A choice that can be changed until its answer is shown. */
export class Prediction {
  /** @param {Question} question @param {StepView} view @param {boolean} precedesExperiment */
  constructor(question, view, precedesExperiment) {
    this.question = question;
    this.view = view;
    this.precedesExperiment = precedesExperiment;
    /** Whoever has gone on from the question is not held up by a vote on it. */
    this.hasGoneOn = view.sheet.runs(view.lesson.name, view.step.key).length > 0;
    // These are buttons, since an arrow key would choose a radio.
    this.buttons = question.options.map((html, index) => {
      const onclick = () => this.choose(question.asked.options[index]);
      return el("button", { className: "option", onclick }, el("span", { innerHTML: html }));
    });
    this.hint = hint();
    this.goOn = button("Go on without waiting", () => {
      this.hasGoneOn = true;
      view.redraw();
    });
    this.reveal = button("Show the answer", () => this.showAnswer(), "primary");
    this.told = el("div", { ariaLive: "polite", tabIndex: -1 });
    this.tools = view.host.voteTools?.(question, () => view.redraw());
    const fields = [...this.buttons, this.hint, this.goOn, this.reveal, this.told];
    this.node = box(question, "Predict.", ...fields, ...(this.tools ? [this.tools.node] : []));
  }

  /** @param {string} option */
  choose(option) {
    const { sheet } = this.view;
    const isFirst = !sheet.answer(this.question.asked);
    sheet.choose(this.question.asked, option);
    this.view.redraw();
    if (isFirst && this.precedesExperiment) this.node.scrollIntoView(); // The run plays at once.
  }

  showAnswer() {
    this.view.sheet.show(this.question.asked, this.question.right);
    this.view.redraw();
    this.told.focus();
  }

  update() {
    const { asked, right } = this.question;
    const { sheet, isExplained } = this.view;
    const { vote } = sheet.store;
    const answer = sheet.answer(asked);
    const isVotedOn = vote?.lesson === asked.lesson && vote.question === asked.question;
    const isHeld = isVotedOn && !this.hasGoneOn && !sheet.shown(asked);
    if (this.precedesExperiment && isExplained && !isHeld) sheet.show(asked, right);
    const isFinal = Boolean(sheet.shown(asked)); // Even if the chosen option has been changed.
    const isProjected = Boolean(this.tools?.isOpen); // The class must not see the teacher's choice.
    const isAnswered = (Boolean(answer) || isFinal) && !isHeld && !isProjected;
    const awaitsReveal = isAnswered && !isFinal && !this.precedesExperiment && Boolean(right);

    for (const [index, option] of this.buttons.entries()) {
      option.ariaPressed = asked.options[index] === answer;
      option.ariaDisabled = isFinal;
      option.hidden = isProjected;
    }
    let advice = "";
    if (!answer && isHeld) advice = "The class is voting on this now. Choose one.";
    else if (!answer && !isFinal)
      advice = `Choose one to go on.${right ? " A wrong guess costs nothing." : ""}`;
    else if (isHeld) advice = VOTE_IS_IN;
    else if (!right) advice = "Your prediction is kept. This lesson does not tell the answer.";
    setText(this.hint, isProjected ? "" : `${sheet.sinceEdited(asked)} ${advice}`.trim());
    this.goOn.hidden = !(answer && isHeld) || isProjected;
    this.reveal.hidden = !awaitsReveal;
    // Once the run is explained, the verdict stands under it.
    const isToldHere = isFinal && !isProjected && !(this.precedesExperiment && isExplained);
    setHtml(this.told, isToldHere ? verdict(this.question, sheet, this.precedesExperiment) : "");
    const goesOn = isAnswered && !awaitsReveal;
    this.hasGoneOn ||= goesOn;
    return goesOn;
  }

  destroy() {
    this.tools?.destroy();
  }
}

/** A field for the student's own words, which is saved while it is typed in. */
export class OwnWords {
  /** @param {Question} question @param {StepView} view */
  constructor(question, view) {
    this.draft = new Draft(view.sheet, question.asked);
    this.save = () => this.draft.save();
    const oninput = () => this.draft.type(this.field.value);
    this.field = el("textarea", { ariaLabel: "Your answer", rows: 4, oninput, onblur: this.save });
    // A phone may end a hidden page without another event.
    for (const type of LEAVING) addEventListener(type, this.save);
    this.others = el("div", { className: "other-answers" });
    this.otherIds = "";
    this.edited = hint();
    const fields = [this.field, this.edited, this.others, hint(view.host.whereKept)];
    this.node = box(question, "In your words.", ...fields);
  }

  update() {
    const text = this.draft.catchUp();
    if (this.field.value !== text) this.field.value = text;
    const { others, sheet, asked } = this.draft;
    setText(this.edited, sheet.sinceEdited(asked));
    const ids = String(others.map(({ id }) => id));
    if (ids === this.otherIds) return true;
    this.otherIds = ids;
    this.others.replaceChildren(
      ...others.flatMap((other) => [
        hint("You also wrote this, in another tab or on another device. Both are handed in."),
        el("blockquote", {}, other.answer),
        button("Remove that version", () => this.draft.save([other])),
      ]),
    );
    return true;
  }

  destroy() {
    for (const type of LEAVING) removeEventListener(type, this.save);
    this.save();
  }
}

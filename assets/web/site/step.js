// One step of a lesson. A prediction, and then the experiment, hold back what follows them.

import { el } from "../core/dom.js";
import { CloudsExperiment, RunsExperiment } from "./experiments.js";
import { explanation } from "./results.js";

/** @import { Answers } from "./answers.js" */
/** @import { Block, Clouds, Experiment, Question, Step } from "./course.js" */

/** @typedef {{ node: HTMLElement, update: () => boolean }} Part `update` says whether to go on. */

/** @param {Block} block @returns {block is Experiment | Clouds} */
export function isExperiment(block) {
  return ["try", "maps", "clouds"].includes(block.kind);
}

/** @param {Step} step */
export function questionsOf({ blocks }) {
  return blocks.filter((block) => block.kind === "question");
}

/** `html` is the lesson's own, made in Python. A student's text never goes through here. */
const prose = (/** @type {string} */ html) => el("div", { className: "prose", innerHTML: html });

/** @param {Question} question @param {string} answer @param {boolean} wasTried */
function verdict({ options, right }, answer, wasTried) {
  const html = (/** @type {string} */ text) => options.find((one) => one.text === text)?.html;
  if (!right || !answer) return "";
  if (answer === right) {
    return `<p class="verdict right">You predicted rightly: <strong>${html(right)}</strong></p>`;
  }
  const usual = wasTried ? "What usually happens" : "The answer";
  return `<p class="verdict">You predicted: ${html(answer)}<br>${usual}: <strong>${html(right)}</strong></p>`;
}

/** Only a change is written, so that a screen reader hears it once. @param {HTMLElement} node @param {string} html */
function setHtml(node, html) {
  if (node.dataset.html !== html) node.innerHTML = html;
  node.dataset.html = html;
}

export class StepView {
  /**
   * @param {Step} step
   * @param {string} lesson Its key.
   * @param {Answers} answers
   * @param {number} longest The most characters in an answer.
   * @param {() => void} changed
   */
  constructor(step, lesson, answers, longest, changed) {
    this.step = step;
    this.lesson = lesson;
    this.answers = answers;
    this.longest = longest;
    this.changed = changed;
    /** @type {Part[]} */
    this.parts = [];
    /** @type {RunsExperiment | CloudsExperiment | null} */
    this.experiment = null;
    this.node = el("div", { className: "step" });
  }

  get work() {
    return this.answers.step(this.lesson, this.step.key);
  }

  /** @param {Question} question */
  answer(question) {
    return this.answers.answer(this.lesson, question);
  }

  redraw() {
    for (const [index, block] of this.step.blocks.entries()) {
      if (!this.parts[index]) {
        this.parts[index] = this.part(block, index);
        this.node.append(this.parts[index].node);
        if (isExperiment(block)) this.experiment?.start();
      }
      if (!this.parts[index].update()) break;
    }
    this.changed();
  }

  /** @param {Block} block @param {number} index @returns {Part} */
  part(block, index) {
    if (isExperiment(block)) return this.tryIt(block, index);
    if (block.kind === "html") return { node: prose(block.html), update: () => true };
    if (block.kind === "question") {
      const waits = this.step.blocks.slice(index).some(isExperiment);
      return block.options.length ? this.prediction(block, waits) : this.ownWords(block);
    }
    const node = Object.assign(prose(""), { ariaLive: "polite" });
    const update = () => {
      const { k, tried } = this.experiment?.explains ?? { k: -1, tried: [] };
      setHtml(node, k < 0 ? "" : explanation(block, k, tried));
      return true;
    };
    return { node, update };
  }

  /** @param {Question} question @param {string} lead @param {HTMLElement[]} fields */
  box(question, lead, ...fields) {
    const asked = Object.assign(prose(question.html), { id: `asked-${question.key}` });
    asked.firstElementChild?.prepend(el("strong", {}, lead), " ");
    const node = el("div", { className: "box question", role: "group" }, asked, ...fields);
    node.setAttribute("aria-labelledby", asked.id);
    return node;
  }

  /** Buttons, since an arrow key would choose a radio, and a choice may be final. @param {Question} question @param {boolean} waits */
  prediction(question, waits) {
    const isLocked = () => Boolean(this.answer(question)) && (this.work.explained || !waits);
    const buttons = question.options.map(({ html, stored }) => {
      const onclick = () => {
        if (isLocked()) return;
        const isFirst = !this.answer(question);
        this.answers.setAnswer(this.lesson, question.key, stored);
        this.redraw();
        if (isFirst && waits) node.scrollIntoView(); // The run plays at once.
      };
      return el("button", { className: "option", onclick }, el("span", { innerHTML: html }));
    });
    const hint = el(
      "p",
      { className: "hint" },
      "Choose one to go on. A wrong guess costs nothing.",
    );
    const told = el("div", { ariaLive: "polite" });
    const node = this.box(question, "Predict.", ...buttons, hint, told);
    const update = () => {
      const answer = this.answer(question);
      for (const [k, button] of buttons.entries()) {
        button.ariaPressed = question.options[k].text === answer;
        button.ariaDisabled = isLocked();
      }
      hint.hidden = Boolean(answer);
      setHtml(told, waits ? "" : verdict(question, answer, false));
      return Boolean(answer);
    };
    return { node, update };
  }

  /** @param {Question} question */
  ownWords(question) {
    const oninput = () => {
      this.answers.setAnswer(this.lesson, question.key, field.value);
      this.changed();
    };
    const about = { ariaLabel: "Your answer", rows: 4, maxLength: this.longest };
    const field = el("textarea", { ...about, value: this.answer(question), oninput });
    const kept = el("p", { className: "hint" }, "It stays in this browser until you hand it in.");
    return { node: this.box(question, "In your words.", field, kept), update: () => true };
  }

  /** @param {Experiment | Clouds} block @param {number} index */
  tryIt(block, index) {
    /** @type {import("./experiments.js").Desk} */
    const desk = {
      work: () => this.work,
      redraw: () => this.redraw(),
      edit: (change) => {
        this.answers.editStep(this.lesson, this.step.key, change);
        this.redraw();
      },
    };
    const experiment =
      block.kind === "clouds" ? new CloudsExperiment(block, desk) : new RunsExperiment(block, desk);
    this.experiment = experiment;
    const explain = () => {
      desk.edit(() => ({ explained: true }));
      after.focus();
    };
    const button = el("button", { className: "primary", onclick: explain }, "Explain what I see");
    const told = el("div", { className: "prose" });
    const after = el("div", { className: "explained", tabIndex: -1 }, told, experiment.figures);
    const before = questionsOf({ ...this.step, blocks: this.step.blocks.slice(0, index) });
    const update = () => {
      const { explained } = this.work;
      [button.hidden, after.hidden] = [explained, !explained];
      setHtml(
        told,
        explained ? before.map((one) => verdict(one, this.answer(one), true)).join("") : "",
      );
      experiment.update();
      return explained;
    };
    return { node: el("div", {}, experiment.node, button, after), update };
  }

  destroy() {
    this.redraw = () => {};
    this.experiment?.destroy();
  }
}

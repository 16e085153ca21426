// A student's work as one HTML file, with the record that `gdvm grade` reads.

import { el } from "../core/dom.js";
import { addressOf } from "./address.js";
import { loadLesson } from "./course.js";
import { explanation, runsFigures, triedChoices } from "./results.js";
import { isExperiment, questionsOf } from "./step.js";

/** @import { Answers } from "./answers.js" */
/** @import { Course, Experiment, Lesson, Listed, Question, Step } from "./course.js" */

/** @typedef {{ listed: Listed, lesson: Lesson }} Begun */

const FORMAT = 1; // That of gdvm/lessons/record.py.

const tag = (/** @type {string} */ name, /** @type {string} */ text) =>
  el(name, {}, text).outerHTML;
const note = (/** @type {string} */ text) => el("p", { className: "note" }, text).outerHTML;

export class HandIn {
  /** @param {Course} course @param {Answers} answers @param {Begun[]} begun */
  constructor(course, answers, begun) {
    this.course = course;
    this.answers = answers;
    this.begun = begun;
  }

  /** Fetches the lessons that have been begun. @param {Course} course @param {Answers} answers */
  static async of(course, answers) {
    const { id, lessons } = answers.sheet;
    const listed = course.lessons.filter(({ key }) => key in lessons);
    const opened = listed.map(async (one) => ({ listed: one, lesson: await loadLesson(one, id) }));
    return new HandIn(course, answers, await Promise.all(opened));
  }

  get name() {
    return this.answers.sheet.name.trim().replace(/\s+/g, " ");
  }

  /** One that every system accepts, as in the app. */
  get fileName() {
    const words = this.name.slice(0, 50).match(/[\p{L}\p{N}]+/gu) ?? [];
    return [...words, "gdvm-lessons.html"].join("-");
  }

  /** The answer to each question of the lessons begun. */
  get given() {
    return this.begun.flatMap(({ listed, lesson }) =>
      lesson.steps.flatMap(questionsOf).map((one) => this.answers.answer(listed.key, one)),
    );
  }

  /** The right option, if the student has been shown it. @param {string} key @param {Step} step @param {Question} question */
  right(key, step, question) {
    const isShown = this.answers.step(key, step.key).explained || !step.blocks.some(isExperiment);
    return isShown && this.answers.answer(key, question) ? question.right : "";
  }

  get record() {
    const lessons = this.begun.map(({ listed: { key }, lesson: { steps, record } }) => ({
      ...record,
      steps: steps.map((step, k) => ({
        ...record.steps[k],
        questions: questionsOf(step).map((question, j) => ({
          ...record.steps[k].questions[j],
          answer: this.answers.answer(key, question),
          right: this.right(key, step, question),
        })),
        run: this.answers.step(key, step.key).run ?? null,
      })),
    }));
    const [worksheet, time] = [this.answers.sheet.id, new Date().toISOString()];
    return { format: FORMAT, name: this.name, worksheet, time, lessons };
  }

  get html() {
    const about = note(`${this.course.title}, ${new Date().toLocaleString()}`);
    const body = [tag("h1", this.name), about, ...this.begun.flatMap((one) => this.lesson(one))];
    const record = encodeURIComponent(JSON.stringify(this.record));
    const title = tag("title", `${this.name}: GDVM Lab`);
    return `${this.course.handInHead}${title}<body data-gdvm-record="${record}">${body.join("")}</body></html>`;
  }

  /** @param {Begun} begun */
  lesson({ listed, lesson: { steps } }) {
    const asked = steps.flatMap(questionsOf);
    const shown = asked.filter((one) => this.answers.answer(listed.key, one)).map(({ key }) => key);
    const earlier = Object.entries(this.answers.work(listed.key).answers)
      .filter(([key, text]) => text && !shown.includes(key))
      .map(([, text]) => tag("blockquote", text));
    return [
      tag("h2", listed.heading),
      ...steps.flatMap((step, k) => this.step(listed, step, k + 1)),
      earlier.length ? tag("h3", "Answers to an earlier version of the lesson") : "",
      ...earlier,
    ];
  }

  /** @param {Listed} listed @param {Step} step @param {number} number */
  step({ key, name }, step, number) {
    const work = this.answers.step(key, step.key);
    const runs = step.blocks.find((block) => block.kind === "try" || block.kind === "maps");
    const experiment = /** @type {Experiment | undefined} */ (runs);
    const tried = experiment ? triedChoices(experiment, work.tried) : [];
    const places = tried.map((choice) => experiment?.choices.indexOf(choice) ?? 0);
    const parts = step.blocks.map((block) => {
      if (block.kind === "question") return this.question(key, step, block);
      if (block.kind === "clouds") return work.picture ?? note("Not tried.");
      if (block.kind === "html") return "";
      const [last, k] = [tried.at(-1), places.at(-1) ?? 0];
      if (block.kind === "result")
        return last && work.explained ? explanation(block, k, places) : "";
      if (!last) return note(work.run ? "Tried before this step was changed." : "Not tried.");
      const href = addressOf({ embed: "", lesson: name, step: String(number), ...last.place });
      const link = el("p", {}, el("a", { href }, "Open it on the course’s site")).outerHTML;
      return note(`A recording: ${last.settings}.`) + link + runsFigures(block, tried);
    });
    return parts.some(Boolean) ? [tag("h3", step.title), ...parts] : [];
  }

  /** @param {string} key @param {Step} step @param {Question} question */
  question(key, step, question) {
    const [answer, right] = [this.answers.answer(key, question), this.right(key, step, question)];
    const said = answer.trim() ? tag("blockquote", answer) : note("Not answered.");
    return `<div class="question">${question.html}</div>${said}${right && note(`Expected: ${right}`)}`;
  }
}

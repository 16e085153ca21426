// A student's work as one HTML file. It needs no network, and carries the log that `gdvm grade` reads.

import { el } from "../core/dom.js";
import { stillClouds } from "./clouds.js";
import { isExperiment, questionsOf } from "./types.js";

/** @import { Run } from "../work/entries.js" */
/** @import { Worksheet } from "../work/worksheet.js" */
/** @import { Exhibit, Host, Lesson, Question, Step } from "./types.js" */

/** @typedef {{ lesson: Lesson, exhibits: Record<string, Exhibit | undefined> }} Begun */

const tag = (/** @type {string} */ name, /** @type {string} */ text) =>
  el(name, {}, text).outerHTML;
const note = (/** @type {string} */ text) => el("p", { className: "note" }, text).outerHTML;

/** A name that every system accepts, and that begins with the student's. @param {string} student */
export function fileName(student) {
  const words = student.slice(0, 50).match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...words, "gdvm-lessons.html"].join("-");
}

/** @param {Host} host @param {Worksheet} sheet @param {string} name @returns {Promise<Begun>} */
async function gather(host, sheet, name) {
  // The answers to a lesson that has since been removed or broken are handed in all the same.
  if (!host.lessons.some((listed) => listed.name === name)) {
    return { lesson: { name, heading: name, steps: [] }, exhibits: {} };
  }
  const lesson = await host.load(name);
  const steps = lesson.steps.filter(({ blocks }) => blocks.some(isExperiment));
  const runs = steps.map(({ key }) => /** @type {const} */ ([key, sheet.runs(name, key)]));
  const tried = Object.fromEntries(runs.filter(([, ofStep]) => ofStep.length));
  return { lesson, exhibits: await host.exhibits(lesson, tried) };
}

export class HandIn {
  /** @param {Host} host @param {Worksheet} sheet @param {Begun[]} begun */
  constructor(host, sheet, begun) {
    this.host = host;
    this.sheet = sheet;
    this.begun = begun;
  }

  /**
   * Fetch the lessons that have been begun, and their pictures. One at a time, so that a class
   * at the bell does not crowd out the server's other work.
   * @param {Host} host @param {Worksheet} sheet
   */
  static async of(host, sheet) {
    const names = new Set([...host.lessons.map(({ name }) => name), ...sheet.lessons]);
    const begun = [];
    for (const name of names) {
      if (sheet.lessons.includes(name)) begun.push(await gather(host, sheet, name));
    }
    return new HandIn(host, sheet, begun);
  }

  /** A hand-in that needs nothing of its host. It has every answer, and no pictures. @param {Host} host @param {Worksheet} sheet */
  static ofAnswers(host, sheet) {
    const bare = (/** @type {string} */ name) => ({ name, heading: name, steps: [] });
    const begun = sheet.lessons.map((name) => ({ lesson: bare(name), exhibits: {} }));
    return new HandIn(host, sheet, begun);
  }

  get name() {
    return this.sheet.name.trim().replace(/\s+/g, " ");
  }

  /** The answer to each question of the lessons begun. */
  get answers() {
    const questions = this.begun.flatMap(({ lesson }) => lesson.steps.flatMap(questionsOf));
    return questions.map(({ asked }) => this.sheet.answer(asked));
  }

  get html() {
    const { host, sheet, name } = this;
    const about = note(`${host.title}, ${new Date().toLocaleString()}`);
    const body = [tag("h1", name), about, ...this.begun.flatMap((begun) => this.lesson(begun))];
    const title = tag("title", `${name}: GDVM Lab`);
    return `${host.handInHead}${title}<body data-gdvm-record="${sheet.record}">${body.join("")}</body></html>`;
  }

  /** @param {Begun} begun */
  lesson({ lesson, exhibits }) {
    const present = lesson.steps.flatMap(questionsOf).map(({ asked }) => asked);
    const others = this.sheet
      .earlierAnswers(lesson.name, present)
      .map(({ words, answer }) => this.asWritten(words) + tag("blockquote", answer));
    const heading = "Answers from other tabs, or to an earlier version of the lesson";
    return [
      tag("h2", lesson.heading),
      ...lesson.steps.flatMap((step) => this.step(lesson, step, exhibits[step.key])),
      others.length && lesson.steps.length ? tag("h3", heading) : "",
      ...others,
    ];
  }

  /** A question in the words that the log has. @param {string} words */
  asWritten(words) {
    return el("div", { className: "question" }, words).outerHTML;
  }

  /** @param {Lesson} lesson @param {Step} step @param {Exhibit | undefined} exhibit */
  step(lesson, step, exhibit) {
    const run = this.sheet.runs(lesson.name, step.key).at(-1);
    const isExplained = this.sheet.has("explained", lesson.name, step.key);
    const results = isExplained ? [...(exhibit?.results ?? [])] : [];
    const parts = step.blocks.map((block) => {
      if (block.kind === "question") return this.question(block);
      if (block.kind === "result") return results.shift() ?? "";
      if (block.kind === "html") return "";
      return run ? this.experiment(run, exhibit) : note("Not tried.");
    });
    return parts.some(Boolean) ? [tag("h3", step.title), ...parts] : [];
  }

  /** @param {Run} run @param {Exhibit | undefined} exhibit */
  experiment(run, exhibit) {
    if (run.clouds) return stillClouds(run.clouds);
    if (!exhibit) {
      const results = Object.entries(run.results).map(([title, value]) => `${title} ${value}`);
      return note(`Tried before this step was changed. ${results.join(", ")}`);
    }
    const place = Object.fromEntries(new URLSearchParams(exhibit.link));
    const link = el("a", { href: this.host.addressOf(place) }, "Open this run");
    const caption = el("p", { className: "note" }, `${exhibit.caption} `, link).outerHTML;
    const gone = note("This run is no longer stored, so only its results are shown.");
    return caption + (exhibit.picture || gone) + exhibit.figures;
  }

  /** @param {Question} question */
  question({ asked, html, right, number }) {
    const asNow = `<div class="question">${html}</div>`;
    const answer = this.sheet.answer(asked);
    if (!answer.trim()) return asNow + note("Not answered.");
    const [{ words }] = this.sheet.answers(asked);
    const reworded = words && words !== asked.words ? note(`When answered, it read: ${words}`) : "";
    const shown = this.sheet.shown(asked);
    const told = number ? shown?.right : right;
    const expected = told && shown ? note(`Expected: ${told}`) : "";
    return asNow + reworded + tag("blockquote", answer) + expected;
  }
}

// A student's work, kept in the browser. docs/storage.md lists its format.

/** @import { Question, RunRecord } from "./course.js" */

/**
 * @typedef {object} StepWork
 * @property {string[]} tried The keys of the choices. The one that was shown last comes last.
 * @property {boolean} explained
 * @property {RunRecord} [run] That of the last, which outlasts a change to the lesson.
 * @property {number[][]} [clouds]
 * @property {string} [picture] Of the clouds, for the hand-in.
 *
 * @typedef {{ answers: Record<string, string>, steps: Record<string, StepWork> }} LessonWork
 * @typedef {{ format: number, id: string, name: string, lessons: Record<string, LessonWork> }} Sheet
 */

const FORMAT = 1;
const HAND_IN_FIRST = "Hand in before you close or reload this page.";

/** @param {any} sheet */
function isWhole(sheet) {
  const isObject = (/** @type {unknown} */ value) => typeof value === "object" && value !== null;
  const isStep = (/** @type {any} */ step) => Array.isArray(step?.tried);
  const isLesson = (/** @type {any} */ work) =>
    isObject(work?.answers) &&
    isObject(work.steps) &&
    Object.values(work.answers).every((answer) => typeof answer === "string") &&
    Object.values(work.steps).every(isStep);
  return (
    sheet?.format === FORMAT &&
    /^[0-9a-f]{16}$/.test(sheet.id) &&
    typeof sheet.name === "string" &&
    isObject(sheet.lessons) &&
    Object.values(sheet.lessons).every(isLesson)
  );
}

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

export class Answers {
  /**
   * @param {() => Storage} storage Even asking for it throws where a browser blocks it.
   * @param {string} path The site's, so that two courses on one host keep their answers apart.
   */
  constructor(storage, path) {
    this.storage = storage;
    this.key = `gdvm-course ${path.replace(/index\.html$/, "")}`;
    /** Why the work is not being kept, or what has become of earlier work. */
    this.problem = "";
    this.saves = true;
    const bytes = [...crypto.getRandomValues(new Uint8Array(8))];
    const id = bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
    /** @type {Sheet} */
    this.sheet = { format: FORMAT, id, name: "", lessons: {} };
  }

  /** Another tab or frame may have written meanwhile. */
  read() {
    const text = this.storage().getItem(this.key);
    if (text === null) return;
    const stored = parsed(text);
    if (isWhole(stored)) this.sheet = stored;
    else if (stored?.format > FORMAT) {
      this.saves = false;
      this.problem = `A newer version of this course saved your earlier answers, and they are left as they are. New ones are not kept. ${HAND_IN_FIRST}`;
    } else {
      this.storage().setItem(`${this.key} damaged`, text);
      this.problem = "Your earlier answers were damaged, and have been set aside.";
    }
  }

  /** @param {() => void} use */
  withStorage(use) {
    try {
      if (this.saves) use();
    } catch {
      this.saves = false;
      this.problem = `This browser does not let the page keep your answers. ${HAND_IN_FIRST}`;
    }
  }

  /** Without a `change`, it only catches up with the storage. @param {(sheet: Sheet) => void} [change] */
  edit(change) {
    this.withStorage(() => this.read());
    change?.(this.sheet);
    this.withStorage(() => this.storage().setItem(this.key, JSON.stringify(this.sheet)));
  }

  /** @param {string} lesson Its key. @returns {LessonWork} */
  work(lesson) {
    return this.sheet.lessons[lesson] ?? { answers: {}, steps: {} };
  }

  /** @param {string} lesson @param {string} step @returns {StepWork} */
  step(lesson, step) {
    return this.work(lesson).steps[step] ?? { tried: [], explained: false };
  }

  /** In the present wording. An option that was removed is no answer. @param {string} lesson @param {Question} question */
  answer(lesson, { key, options }) {
    const stored = this.work(lesson).answers[key] ?? "";
    return options.length ? (options.find((one) => one.stored === stored)?.text ?? "") : stored;
  }

  /** @param {string} lesson @param {(work: LessonWork) => void} change */
  editLesson(lesson, change) {
    this.edit((sheet) => {
      sheet.lessons[lesson] = this.work(lesson);
      change(sheet.lessons[lesson]);
    });
  }

  /** @param {string} lesson @param {string} question @param {string} text */
  setAnswer(lesson, question, text) {
    this.editLesson(lesson, ({ answers }) => Object.assign(answers, { [question]: text }));
  }

  /** @param {string} lesson @param {string} step @param {(work: StepWork) => Partial<StepWork>} change */
  editStep(lesson, step, change) {
    this.editLesson(lesson, ({ steps }) => {
      const before = this.step(lesson, step);
      steps[step] = { ...before, ...change(before) };
    });
  }
}

// The frame of a lesson: which one and which step, and the way on.

import { el, Notice, setText } from "../core/dom.js";
import { addressOf, given, go, keepInAddress } from "./address.js";
import { loadLesson, whyNotLoaded } from "./course.js";
import { isExperiment, questionsOf, StepView } from "./step.js";

/** @import { Answers } from "./answers.js" */
/** @import { Course, Lesson, Step } from "./course.js" */

export class LessonPage {
  /** @param {Course} course It has a lesson. @param {Answers} answers */
  constructor(course, answers) {
    this.course = course;
    this.answers = answers;
    const { lessons } = course;
    const { lesson: name, step } = given(["lesson", "step"]);
    const found =
      lessons.find((one) => one.name === name) ?? lessons.find((one) => one.number === name);
    this.listed = found ?? lessons[0];
    this.number = found ? Math.max(1, Math.trunc(Number(step)) || 1) : 1;
    this.title = this.listed.heading;
    /** @type {StepView | null} */
    this.view = null;
    this.isGone = false;
    const options = lessons.map(({ name, heading, minutes }) =>
      el("option", { value: name }, minutes ? `${heading} (${minutes} min)` : heading),
    );
    const onchange = () => go(addressOf({ lesson: menu.value }));
    const menu = el("select", { id: "lesson-menu", ariaLabel: "Lesson", onchange }, ...options);
    menu.value = this.listed.name;
    this.pills = el("nav", { className: "steps", ariaLabel: "Steps" });
    this.problem = el("p", { className: "notice", role: "alert", hidden: true });
    /** @type {any} */
    this.notice = new Notice(() => this.open());
    const lacking = `This course has no lesson “${name}”, so this is its first.`;
    const missed = el("p", { className: "needs-app", hidden: Boolean(found || !name) }, lacking);
    this.heading = el("h1", { tabIndex: -1 });
    const frame = el("div", { className: "lesson-frame" }, menu, this.pills);
    const parts = [frame, missed, this.problem, this.notice.node, this.heading];
    this.node = el("main", { className: "lesson" }, ...parts);
    this.open();
  }

  async open() {
    this.notice.show("", false);
    this.answers.edit();
    const lesson = await loadLesson(this.listed, this.answers.sheet.id).catch((error) =>
      this.notice.show(whyNotLoaded(error), true),
    );
    if (lesson && !this.isGone) this.show(lesson);
  }

  /** @param {Lesson} lesson */
  show({ steps, record }) {
    const { listed, answers, course } = this;
    this.number = Math.min(this.number, steps.length);
    const step = steps[this.number - 1];
    const to = (/** @type {number} */ number) =>
      addressOf({ lesson: listed.name, step: String(number) });
    const pills = steps.map((_, k) =>
      el("a", { href: to(k + 1), ariaCurrent: k + 1 === this.number ? "step" : null }),
    );
    this.pills.replaceChildren(...(steps.length > 1 ? pills : []));
    const changed = () => {
      for (const [k, each] of steps.entries()) {
        setText(pills[k], `${this.isDone(each) ? "✓" : `${k + 1}.`} ${each.title}`);
      }
      setText(this.problem, answers.problem);
      this.problem.hidden = !answers.problem;
      // Until the experiment is there, the link keeps the settings that it came with.
      if (this.view?.experiment) keepInAddress(this.state);
    };
    setText(this.heading, step.title);
    this.view = new StepView(step, listed.key, answers, course.longest.answer, changed);
    const dealt = `Your runs in this lesson start from seed ${record.seed}.`;
    const seed = el("p", { className: "hint", hidden: record.seed === null }, dealt);
    this.node.append(seed, this.view.node, this.wayOn(steps[this.number], to(this.number + 1)));
    this.view.redraw();
  }

  /** @param {Step | undefined} step The next. @param {string} href */
  wayOn(step, href) {
    const { lessons } = this.course;
    const lesson = lessons[lessons.indexOf(this.listed) + 1];
    const link = (/** @type {string} */ href, /** @type {string} */ words) =>
      el("a", { className: "button", href }, words);
    const node = el("div", { className: "way-on" });
    if (step) node.append(link(href, `Next: ${step.title}`));
    else node.append(el("button", { className: "primary hand-in" }, "Hand in my work"));
    if (!step && lesson)
      node.append(link(addressOf({ lesson: lesson.name }), `Next lesson: ${lesson.heading}`));
    return node;
  }

  /** @param {Step} step */
  isDone(step) {
    const [{ key }, questions] = [this.listed, questionsOf(step)];
    const isAnswered = questions.every((question) => this.answers.answer(key, question).trim());
    const { explained } = this.answers.step(key, step.key);
    return isAnswered && (step.blocks.some(isExperiment) ? explained : questions.length > 0);
  }

  get state() {
    return { lesson: this.listed.name, step: String(this.number), ...this.view?.experiment?.state };
  }

  get shared() {
    return this.state;
  }

  destroy() {
    this.isGone = true;
    this.view?.destroy();
  }
}

// The one view of a lesson: its menu, its steps and the way on. A host makes one for each link.

import { el, Notice, setText } from "../core/dom.js";
import { noStore } from "../work/stores.js";
import { Worksheet } from "../work/worksheet.js";
import { openHandIn, savedEntries } from "./hand_in_dialog.js";
import { button, caution, hint } from "./parts.js";
import { StepView } from "./step.js";
import { isExperiment, questionsOf } from "./types.js";

/** @import { Host, Lesson, Place, Step } from "./types.js" */

const REFRESH = 2000; // Milliseconds between looks at the class's vote and at other tabs' work.
const MAY_FORGET =
  "This browser may forget your work. Save it as a file, and you can go on from it on any device. ";
const REVIEW = "This is the run that the link names. Nothing here is added to your own work. ";

/** The step as a link to someone's run shows it: with nothing to answer. @param {Step} step */
function runOnly(step) {
  const firstTask = step.blocks.findIndex(({ kind }) => kind !== "html");
  const blocks = step.blocks.filter(
    (block, index) => index < firstTask || isExperiment(block) || block.kind === "result",
  );
  return { ...step, blocks };
}

export class LessonPage {
  /** @param {Host} host It has a lesson. @param {Place} linked The parameters of the page's link. */
  constructor(host, linked) {
    this.host = host;
    this.linked = linked;
    const { lessons } = host;
    const named =
      lessons.find(({ name }) => name === linked.lesson) ??
      lessons.find(({ number }) => number && number === linked.lesson);
    this.listed = named ?? lessons[0];
    const isMissing = Boolean(linked.lesson) && !named;
    this.number = isMissing ? 1 : Math.max(1, Math.trunc(Number(linked.step)) || 1);
    this.title = this.listed.heading;
    /** @type {StepView | null} */
    this.view = null;
    this.isGone = false;
    this.timer = 0;

    const options = lessons.map(({ name, title }) => el("option", { value: name }, title));
    const onchange = () => host.go({ lesson: menu.value });
    const menu = el("select", { id: "lesson-menu", ariaLabel: "Lesson", onchange }, ...options);
    menu.value = this.listed.name;
    this.who = hint();
    this.pills = el("nav", { className: "steps", ariaLabel: "Steps" });
    const bar = el("div", { className: "lesson-bar" }, menu, ...host.tools, this.who);
    this.toVote = el("a", { className: "primary to-vote", hidden: true }, "Go to the class’s vote");
    this.problem = el("p", { className: "notice", role: "alert", hidden: true });
    /** @type {any} */
    this.notice = new Notice(() => this.open());
    const missing = `There is no lesson “${linked.lesson}” here, so this is the first.`;
    this.heading = el("h1", { tabIndex: -1 });
    const save = button("Save my work", () => this.openHandIn());
    this.savePrompt = el("p", { className: "caution", hidden: true }, MAY_FORGET, save);
    this.node = el(
      "div",
      { className: "lesson" },
      el("div", { className: "lesson-frame" }, bar, this.pills),
      this.toVote,
      caution(isMissing ? missing : ""),
      this.problem,
      this.notice.node,
      this.heading,
    );
    this.open();
  }

  async open() {
    const { host, linked } = this;
    this.notice.show("", false);
    try {
      const [lesson, sheet] = await Promise.all([
        host.load(this.listed.name, linked.review ? linked.seed : undefined),
        linked.review ? Worksheet.open(noStore()) : host.sheet,
      ]);
      if (!this.isGone) this.show(lesson, sheet);
    } catch (error) {
      this.notice.show(/** @type {Error} */ (error).message, true);
    }
  }

  /** @param {number} number */
  addressOfStep(number) {
    return this.host.addressOf({ lesson: this.listed.name, step: String(number) });
  }

  /** @param {Lesson} lesson @param {Worksheet} sheet */
  show(lesson, sheet) {
    const { host, linked } = this;
    this.number = Math.min(this.number, lesson.steps.length);
    let step = lesson.steps[this.number - 1];
    if (linked.review) {
      step = runOnly(step);
      sheet.mark("explained", lesson.name, step.key);
      const own = el("a", { href: this.addressOfStep(this.number) }, "Do this step yourself");
      this.node.append(el("p", { className: "caution" }, REVIEW, own));
    }
    const pills = lesson.steps.map(({ number }) => {
      const ariaCurrent = number === this.number ? "step" : null;
      return el("a", { href: this.addressOfStep(number), ariaCurrent });
    });
    this.pills.replaceChildren(...(pills.length > 1 ? pills : []));
    setText(this.heading, step.title);
    const changed = () => {
      for (const [index, other] of lesson.steps.entries()) {
        const mark = this.isDone(other, sheet) ? "✓" : `${other.number}.`;
        setText(pills[index], `${mark} ${other.title}`);
      }
      this.describeWork(sheet);
    };
    const view = new StepView(host, sheet, { lesson, step, linked }, changed);
    this.view = view;
    // The prompt comes last, or it would push “Next” away just as a click on that saves an answer.
    this.node.append(view.node, this.wayOn(lesson.steps[this.number]), this.savePrompt);
    let lastVote = JSON.stringify(sheet.store.vote);
    sheet.onchange = () => {
      view.redraw();
      const vote = JSON.stringify(sheet.store.vote);
      if (vote !== lastVote && !this.isGone) this.followVote(sheet);
      lastVote = vote;
    };
    this.timer = setInterval(() => document.hidden || sheet.refresh(), REFRESH);
    if (host.isInClass) sheet.mark("reached", lesson.name, step.key);
    view.redraw();
  }

  /** The link to the step that the class votes on, unless this is it. @param {Worksheet} sheet */
  placeOfVote({ store: { vote } }) {
    if (!vote || !this.host.isInClass) return null;
    const isHere = vote.lesson === this.listed.name && vote.number === this.number;
    return isHere ? null : { lesson: vote.lesson, step: String(vote.number) };
  }

  /** A vote that starts fetches the student, unless they are writing. @param {Worksheet} sheet */
  followVote(sheet) {
    const place = this.placeOfVote(sheet);
    if (place && !this.node.querySelector("textarea:focus, dialog")) this.host.go(place);
  }

  /** @param {Worksheet} sheet */
  describeWork(sheet) {
    const { host } = this;
    const who = `You are ${sheet.name}, and your return code is ${sheet.store.returnCode}. Your teacher sees your answers.`;
    setText(this.who, host.isInClass && sheet.name ? who : "");
    setText(this.problem, sheet.problem);
    this.problem.hidden = !sheet.problem;
    const vote = this.placeOfVote(sheet);
    Object.assign(this.toVote, { hidden: !vote, href: vote ? host.addressOf(vote) : "" });
    const isUnsaved = sheet.all("answer").some(({ id }) => !savedEntries.has(id));
    this.savePrompt.hidden = !(host.mayForget && isUnsaved);
  }

  /** @param {Step | undefined} nextStep */
  wayOn(nextStep) {
    const { host } = this;
    const nextLesson = host.lessons[host.lessons.indexOf(this.listed) + 1];
    const link = (/** @type {string} */ href, /** @type {string} */ words) =>
      el("a", { className: "button", href }, words);
    const node = el("div", { className: "way-on" });
    if (nextStep) {
      node.append(link(this.addressOfStep(nextStep.number), `Next: ${nextStep.title}`));
      return node;
    }
    node.append(button("Hand in my work", () => this.openHandIn(), "primary"));
    if (nextLesson) {
      const address = host.addressOf({ lesson: nextLesson.name });
      node.append(link(address, `Next lesson: ${nextLesson.heading}`));
    }
    return node;
  }

  /** @param {Step} step @param {Worksheet} sheet */
  isDone(step, sheet) {
    const questions = questionsOf(step);
    if (!questions.every(({ asked }) => sheet.answer(asked).trim() || sheet.shown(asked)))
      return false;
    if (!step.blocks.some(isExperiment)) return questions.length > 0;
    return sheet.has("explained", this.listed.name, step.key) && !this.linked.review;
  }

  async openHandIn() {
    const { host, listed } = this;
    const restart = () => host.go({ lesson: listed.name, step: String(this.number) });
    openHandIn(this.node, host, await host.sheet, listed.name, restart);
  }

  /** The parameters of a link to this page. @returns {Place} */
  get state() {
    const step = { lesson: this.listed.name, step: String(this.number) };
    return this.view?.experiment ? this.view.place : { ...this.linked, ...step };
  }

  /** A link for someone else, whose own seed would give another run. @returns {Place} */
  get shared() {
    const seed = this.view?.experiment && this.view.step.blocks.find(isExperiment)?.seed;
    return seed ? { seed: String(seed), ...this.state, review: "true" } : this.state;
  }

  destroy() {
    this.isGone = true;
    clearInterval(this.timer);
    this.view?.destroy();
  }
}

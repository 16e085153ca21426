// One step of a lesson. A prediction, and then the experiment, hold back what follows them.

import { el, Notice } from "../core/dom.js";
import { CloudsExperiment } from "./clouds.js";
import { NumberQuestion } from "./number_question.js";
import { button, hint, prose, setHtml } from "./parts.js";
import { nameForm, OwnWords, Prediction, verdict } from "./questions.js";
import { isExperiment, questionsOf } from "./types.js";

/** @import { Result } from "../work/entries.js" */
/** @import { Worksheet } from "../work/worksheet.js" */
/** @import { Block, Desk, Experiment, ExperimentBlock, Explanation, Host, Lesson, Place, Step } from "./types.js" */

/** @typedef {{ node: HTMLElement, update: () => boolean, destroy?: () => void }} Part `update` says whether to go on. */

/** @param {Result} one @param {Result} other */
const isSameRun = (one, other) =>
  one.run === other.run &&
  Object.entries(one.settings).every(([name, value]) => other.settings[name] === value);

export class StepView {
  /**
   * @param {Host} host
   * @param {Worksheet} sheet
   * @param {{ lesson: Lesson, step: Step, linked: Place }} where
   * @param {() => void} changed
   */
  constructor(host, sheet, { lesson, step, linked }, changed) {
    this.host = host;
    this.sheet = sheet;
    this.lesson = lesson;
    this.step = step;
    this.linked = linked;
    this.changed = changed;
    /** @type {(() => Part)[]} A part is made only when the student gets to it. */
    this.makers = step.blocks.map((block, index) => () => this.part(block, index));
    const firstTask = step.blocks.findIndex((block) => block.kind !== "html");
    if (host.isInClass && firstTask >= 0 && !linked.review) {
      this.makers.splice(firstTask, 0, () => nameForm(this));
    }
    /** @type {Part[]} */
    this.parts = [];
    /** @type {Experiment | null} */
    this.experiment = null;
    /** @type {Result | null} The finished run on screen. */
    this.run = null;
    /** @type {Explanation} */
    this.explanation = { results: [], figures: "" };
    this.explainedRuns = "";
    /** @type {any} */
    this.notice = new Notice(() => {
      this.explainedRuns = "";
      this.redraw();
    });
    this.isGone = false;
    this.node = el("div", { className: "step" });
  }

  get isExplained() {
    return this.sheet.has("explained", this.lesson.name, this.step.key);
  }

  redraw() {
    if (this.isGone) return;
    let isReached = true;
    for (const [index, make] of this.makers.entries()) {
      if (isReached && !this.parts[index]) {
        this.parts[index] = make();
        this.node.append(this.parts[index].node);
      }
      // A vote that begins hides again what follows its question on the teacher's page.
      this.parts[index]?.node.classList.toggle("held-back", !isReached);
      isReached &&= this.parts[index].update();
    }
    this.changed();
  }

  /** @param {Block} block @param {number} index @returns {Part} */
  part(block, index) {
    const { blocks } = this.step;
    if (isExperiment(block)) return this.experimentPart(block, index);
    if (block.kind === "html") return { node: prose(block.html), update: () => true };
    if (block.kind === "question") {
      if (block.number) return new NumberQuestion(block, block.number, this);
      if (!block.options.length) return new OwnWords(block, this);
      return new Prediction(block, this, blocks.slice(index).some(isExperiment));
    }
    const node = Object.assign(prose(), { ariaLive: "polite" });
    const ordinal = blocks.slice(0, index).filter(({ kind }) => kind === "result").length;
    const update = () => {
      setHtml(node, (this.run && this.explanation.results[ordinal]) || "");
      return true;
    };
    return { node, update };
  }

  /** @returns {Desk} */
  desk() {
    const { lesson, step, sheet, linked } = this;
    return {
      lesson,
      step,
      sheet,
      linked,
      show: (run) => {
        this.run = run;
        this.redraw();
      },
      moved: (controls) => {
        sheet.keepControls(lesson.name, step.key, controls);
        this.host.moved(this.place);
      },
      watched: () => this.run && sheet.mark("explained", lesson.name, step.key),
    };
  }

  /** The parameters of a link to this step, with its controls where they stand. @returns {Place} */
  get place() {
    const { review, seed } = this.linked;
    const place = { lesson: this.lesson.name, step: String(this.step.number) };
    return { ...place, ...(review && { review, seed }), ...this.experiment?.place };
  }

  /** @param {ExperimentBlock} block @param {number} index @returns {Part} */
  experimentPart(block, index) {
    const experiment =
      block.kind === "clouds"
        ? new CloudsExperiment(block, this.desk())
        : this.host.experiment(block, this.desk());
    this.experiment = experiment;
    queueMicrotask(() => this.isGone || experiment.start());
    const explain = () => {
      this.sheet.mark("explained", this.lesson.name, this.step.key);
      this.redraw();
      after.focus();
    };
    const ask = button("Explain what I see", explain, "primary");
    const ownSeed = `Your runs in this step start from a seed of your own: ${block.seed}.`;
    const seed = hint(block.seed === null || this.linked.review ? "" : ownSeed);
    const [verdicts, figures] = [prose(), el("div", { className: "runs-figures" })];
    const waiting = hint("Your run is explained here once it has finished.");
    const below = [verdicts, experiment.afterwards ?? "", figures, waiting, this.notice.node];
    const after = el("div", { className: "explained", tabIndex: -1 }, ...below);
    const predictions = questionsOf({ blocks: this.step.blocks.slice(0, index) });
    const update = () => {
      const { isExplained } = this;
      this.fetchExplanation();
      [ask.hidden, after.hidden, waiting.hidden] = [isExplained, !isExplained, Boolean(this.run)];
      const told = isExplained ? predictions.map((one) => verdict(one, this.sheet, true)) : [];
      setHtml(verdicts, told.join(""));
      setHtml(figures, this.explanation.figures);
      return isExplained;
    };
    const node = el("div", {}, seed, experiment.node, ask, after);
    return { node, update, destroy: () => experiment.destroy() };
  }

  /** Ask the host as soon as the runs change, so that the explanation is there when it is wanted. */
  async fetchExplanation() {
    const { run, lesson, step } = this;
    const stored = this.sheet.runs(lesson.name, step.key);
    let runs = /** @type {Result[]} */ (stored);
    if (run) {
      // The log may know more of this run, such as its UMAP's values while UMAP is switched off.
      const values = { ...stored.find((other) => isSameRun(run, other))?.values, ...run.values };
      runs = [...stored.filter((other) => !isSameRun(run, other)), { ...run, values }];
    }
    const wanted = JSON.stringify(
      runs.map((one) => [one.run, one.settings, one.values, one.clouds]),
    );
    if (!runs.length || wanted === this.explainedRuns) return;
    this.explainedRuns = wanted;
    // A dragged cloud's sentence stays until the next is there, so that the page does not jump.
    if (!run?.clouds) this.explanation = { ...this.explanation, results: [], numbers: {} };
    try {
      const explanation = await this.host.explain(lesson, step, runs);
      if (wanted !== this.explainedRuns) return;
      this.explanation = explanation;
      this.notice.show("", false);
      this.redraw();
    } catch (error) {
      this.notice.show(/** @type {Error} */ (error).message, true);
    }
  }

  destroy() {
    this.isGone = true;
    for (const part of this.parts) part.destroy?.();
  }
}

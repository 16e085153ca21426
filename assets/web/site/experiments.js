// What a student tries in a step: recorded runs, maps of a latent space, or the clouds.

import { el, Notice } from "../core/dom.js";
import CloudsView from "../pages/clouds.js";
import { given } from "./address.js";
import { Controls } from "./controls.js";
import { load, whyNotLoaded } from "./course.js";
import { runsFigures, triedChoices } from "./results.js";
import { Viewer } from "./viewer.js";

/** @import { StepWork } from "./answers.js" */
/** @import { Choice, Clouds, Experiment, Place } from "./course.js" */

/**
 * @typedef {object} Desk What an experiment needs of its step.
 * @property {() => StepWork} work
 * @property {(change: (work: StepWork) => Partial<StepWork>) => void} edit Saves, and redraws the step.
 * @property {() => void} redraw
 */

const RECORDED = {
  try: "These are real runs, recorded beforehand. A setting that is not offered here needs the app.",
  maps: "These maps were computed beforehand, so there is nothing to switch on or to wait for.",
};

const note = (/** @type {string} */ text, hidden = false) =>
  el("p", { className: "needs-app", hidden }, text);

class MapsViewer {
  constructor() {
    this.file = "";
    /** @type {any} */
    this.notice = new Notice(() => this.play(this.file));
    this.figure = el("div");
    this.node = el("div", { className: "viewer" }, this.notice.node, this.figure);
  }

  /** @param {string} file */
  async play(file) {
    this.file = file;
    this.node.ariaBusy = "true";
    this.notice.show("", false);
    try {
      const { html } = await load(file);
      if (this.file !== file) return;
      this.figure.innerHTML = html;
      this.node.ariaBusy = null;
    } catch (error) {
      if (this.file === file) this.notice.show(whyNotLoaded(error), true);
    }
  }

  preview() {}

  destroy() {}
}

export class RunsExperiment {
  /** @param {Experiment} block @param {Desk} desk */
  constructor(block, desk) {
    this.block = block;
    this.desk = desk;
    const watched = () => desk.work().explained || desk.edit(() => ({ explained: true }));
    this.viewer = block.kind === "maps" ? new MapsViewer() : new Viewer(block.view, { watched });
    const linked = given(block.controls.map(({ name }) => name));
    const left = block.choices.find(({ key }) => key === desk.work().tried.at(-1))?.place;
    this.controls = new Controls(
      block,
      Object.keys(linked).length ? linked : (left ?? {}),
      (choice) => {
        missed.hidden = true;
        this.choose(choice);
      },
      (choice) => this.viewer.preview(choice?.file),
    );
    const missed = this.controls.missedNote();
    const lacks = note(
      "Poking the model, the live UMAP and “Is it luck?” need the GDVM Lab app.",
      !block.needsApp,
    );
    this.diverged = note("This run diverged, so there is nothing to explain. Try other settings.");
    const recorded = el("p", { className: "hint" }, RECORDED[block.kind]);
    const parts = [missed, recorded, this.controls.node, this.viewer.node, lacks, this.diverged];
    this.node = el("div", { className: "experiment" }, ...parts);
    this.figures = el("div", { className: "runs-figures" });
  }

  start() {
    this.choose(this.controls.settled.choice);
  }

  /** A run counts as tried once it has been on screen. @param {Choice} choice */
  async choose(choice) {
    this.diverged.hidden = Boolean(choice.record);
    const playing = this.viewer.play(choice.file);
    this.desk.redraw();
    await playing;
    if (choice === this.controls.settled.choice) this.keepOnceShown(choice);
  }

  /** After a failure to load, that waits for "Try again". @param {Choice} choice */
  keepOnceShown({ key, record }) {
    this.watcher?.disconnect();
    const keep = () => {
      if (this.viewer.node.ariaBusy || this.controls.settled.choice.key !== key) return;
      this.watcher?.disconnect();
      const others = (/** @type {StepWork} */ { tried }) => tried.filter((one) => one !== key);
      this.desk.edit((work) => ({ tried: [...others(work), key], run: record ?? work.run }));
    };
    this.watcher = new MutationObserver(keep);
    this.watcher.observe(this.viewer.node, { attributeFilter: ["aria-busy"] });
    keep();
  }

  /** The choice to explain, and those tried, by their places in the block. */
  get explains() {
    const { choices } = this.block;
    const tried = triedChoices(this.block, this.desk.work().tried);
    const { choice } = this.controls.settled;
    const k = tried.includes(choice) ? choices.indexOf(choice) : -1;
    return { k, tried: tried.map((each) => choices.indexOf(each)) };
  }

  /** @returns {Place} */
  get state() {
    return this.controls.settled.moved;
  }

  update() {
    const tried = triedChoices(this.block, this.desk.work().tried);
    this.figures.innerHTML = runsFigures(this.block, tried);
  }

  destroy() {
    this.watcher?.disconnect();
    this.controls.destroy();
    this.viewer.destroy();
  }
}

const SENTENCES =
  "A sentence on your own clouds needs the GDVM Lab app. " +
  "Here is what it says of these arrangements. Yours are kept.";

export class CloudsExperiment {
  /** @param {Clouds} block @param {Desk} desk */
  constructor(block, desk) {
    this.block = block;
    this.desk = desk;
    this.state = {};
    const root = el("div");
    /** @type {any} */
    this.view = new CloudsView(root);
    this.node = el("div", { className: "experiment" }, root);
    // Any of the view's controls may put the student's own clouds back.
    for (const type of ["click", "keyup"]) root.addEventListener(type, desk.redraw);
    this.buttons = block.arrangements.map(([name, clouds]) =>
      el("button", { onclick: () => this.arrange(clouds) }, name),
    );
    const buttons = el("div", { className: "arrangements" }, ...this.buttons);
    this.figures = el("div", {}, note(SENTENCES), buttons);
  }

  start() {
    const [[, start]] = this.block.arrangements;
    const clouds = this.desk.work().clouds ?? start;
    this.view.update({ clouds, start, css: "" }, () => this.keep());
    this.keep();
  }

  /** @returns {number[][]} */
  get onScreen() {
    return this.view.clouds.map((/** @type {any} */ cloud) => cloud.state);
  }

  keep() {
    if (this.view.own) return;
    const [[a, b], { titles }] = [this.view.clouds, this.block];
    const kl = (a.kl[0] + a.kl[1] + b.kl[0] + b.kl[1]) / 2;
    const results = { [titles.error]: (a.error + b.error) / 2, [titles.kl]: kl };
    const copy = this.view.root.cloneNode(true);
    for (const part of copy.querySelectorAll("button, .help, .trained")) part.remove();
    const run = { settings: {}, results };
    this.desk.edit(() => ({ clouds: this.onScreen, run, picture: copy.outerHTML }));
  }

  /** Like the view's own training, this works on a copy. @param {number[][]} clouds */
  arrange(clouds) {
    const { view } = this;
    view.restore();
    view.own = this.onScreen;
    view.back.hidden = false;
    for (const [k, cloud] of clouds.entries()) view.clouds[k].place(cloud);
    view.draw();
    this.desk.redraw();
  }

  get explains() {
    const now = String(this.onScreen);
    const k = this.block.arrangements.findIndex(([, clouds]) => String(clouds) === now);
    return { k, tried: [k] };
  }

  update() {
    for (const [k, button] of this.buttons.entries()) button.ariaPressed = k === this.explains.k;
  }

  destroy() {
    this.view.destroy();
  }
}

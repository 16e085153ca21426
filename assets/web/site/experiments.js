// What a student tries in a step on a site: recorded runs, or projections of a latent space.

import { el, Notice, setText } from "../core/dom.js";
import { caution, hint } from "../lesson/parts.js";
import { Controls } from "./controls.js";
import { load, whyNotLoaded } from "./course.js";
import { triedChoices } from "./results.js";
import { Viewer } from "./viewer.js";

/** @import { Desk } from "../lesson/types.js" */
/** @import { Recorded, Recordings } from "./course.js" */

const RECORDED = {
  try: "These are real runs, recorded beforehand. A setting that is not offered here needs the app.",
  maps: "These projections were computed beforehand, so there is nothing to switch on or to wait for.",
};

const NEEDS_APP = "“Test an input”, the live UMAP and “Is it luck?” need the GDVM Lab app.";
const DIVERGED = "This run diverged, so there is nothing to explain. Try other settings.";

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

export class RecordedRuns {
  /** @param {Recordings} block @param {Desk} desk */
  constructor(block, desk) {
    const { sheet, lesson, step, linked, watched } = desk;
    this.desk = desk;
    this.viewer = block.kind === "maps" ? new MapsViewer() : new Viewer(block.view, { watched });
    const inLink = Object.entries(linked).filter(([name]) => block.controlNames.includes(name));
    const left = triedChoices(block, sheet.runs(lesson.name, step.key)).at(-1)?.place ?? {};
    this.controls = new Controls(
      block,
      inLink.length ? Object.fromEntries(inLink) : left,
      () => {
        missed.hidden = true;
        desk.moved(this.place);
        this.start();
      },
      (choice) => this.viewer.preview(choice?.file),
    );
    const missed = this.controls.missedNote();
    this.diverged = caution();
    const above = [missed, hint(RECORDED[block.kind]), this.controls.node];
    const below = [caution(block.needsApp ? NEEDS_APP : ""), this.diverged];
    this.node = el("div", { className: "experiment" }, ...above, this.viewer.node, ...below);
    // A run counts as tried once it has loaded, which after a failure waits for "Try again".
    this.watcher = new MutationObserver(() => this.viewer.node.ariaBusy || this.keep());
    this.watcher.observe(this.viewer.node, { attributeFilter: ["aria-busy"] });
  }

  get choice() {
    return /** @type {Recorded} */ (this.controls.settled.choice);
  }

  /** It names every control, so that whoever opens a link to it gets this run and not their own. */
  get place() {
    return this.choice.place;
  }

  start() {
    setText(this.diverged, this.choice.run ? "" : DIVERGED);
    this.desk.show(null);
    this.viewer.play(this.choice.file);
  }

  keep() {
    const { run } = this.choice;
    if (!run) return;
    this.desk.sheet.addRun(run);
    this.desk.show(run);
  }

  destroy() {
    this.watcher.disconnect();
    this.controls.destroy();
    this.viewer.destroy();
  }
}

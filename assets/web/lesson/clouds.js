// The `::: clouds` experiment. It needs no training, so it is the same in the app and on a site.

import { el } from "../core/dom.js";
import CloudsView from "../pages/clouds.js";
import { button, caution } from "./parts.js";

/** @import { Result } from "../work/entries.js" */
/** @import { Desk, Place } from "./types.js" */

/**
 * @typedef {number[][]} Clouds
 * @typedef {object} CloudsBlock
 * @property {Clouds} start
 * @property {Place} titles Of the values that the gradebook lists.
 * @property {{ name: string, clouds: Clouds }[]} [arrangements] All that a site can explain.
 */

const SENTENCES =
  "This site explains only the arrangements below. Your own clouds are still saved.";

/** The clouds as HTML that needs no script. @param {Clouds} clouds */
export function stillClouds(clouds) {
  const root = el("div");
  new CloudsView(root).update({ clouds, start: clouds, css: "" }, () => {});
  for (const part of root.querySelectorAll("button, .help, .trained")) part.remove();
  return root.outerHTML;
}

export class CloudsExperiment {
  /** @param {any} block @param {Desk} desk */
  constructor(block, desk) {
    /** @type {CloudsBlock} */
    this.block = block;
    this.desk = desk;
    this.place = {};
    const root = el("div");
    /** @type {any} */
    this.view = new CloudsView(root);
    this.node = el("div", { className: "experiment" }, root);
    this.buttons = (this.block.arrangements ?? []).map(({ name, clouds }) =>
      button(name, () => this.arrange(clouds)),
    );
    if (!this.buttons.length) return;
    const row = el("div", { className: "arrangements" }, ...this.buttons);
    this.afterwards = el("div", {}, caution(SENTENCES), row);
    // Any of the view's controls may put the student's own clouds back.
    for (const type of ["click", "keyup"]) root.addEventListener(type, () => this.show());
  }

  start() {
    const { sheet, lesson, step } = this.desk;
    const { start } = this.block;
    const clouds = sheet.runs(lesson.name, step.key).at(-1)?.clouds ?? start;
    this.view.update({ clouds, start, css: "" }, () => this.keep());
    this.keep();
  }

  /** The clouds on screen, with the readings that the view shows of them. @returns {Result} */
  get run() {
    const { lesson, step } = this.desk;
    const [a, b] = this.view.clouds;
    const values = {
      "clouds.error": (a.error + b.error) / 2,
      "clouds.kl": (a.kl[0] + a.kl[1] + b.kl[0] + b.kl[1]) / 2,
      "clouds.sigma": (a.state[2] + b.state[2]) / 2,
      "clouds.distance": (b.state[0] - a.state[0]) / 2,
    };
    const titled = Object.entries(values).map(([name, value]) => [this.block.titles[name], value]);
    const where = { lesson: lesson.name, step: step.key, number: step.number };
    const noTraining = { settings: {}, controls: [], run: "", is_recording: false, link: "" };
    const clouds = [a.state, b.state];
    return { ...where, ...noTraining, values, results: Object.fromEntries(titled), clouds };
  }

  keep() {
    if (this.view.own) return; // The clouds on screen are a demonstration.
    this.desk.sheet.addRun(this.run);
    this.show();
  }

  show() {
    const { run } = this;
    for (const [index, { clouds }] of (this.block.arrangements ?? []).entries()) {
      this.buttons[index].ariaPressed = String(clouds) === String(run.clouds);
    }
    this.desk.show(run);
  }

  /** Like the view's own training, this works on a copy. @param {Clouds} clouds */
  arrange(clouds) {
    const { view } = this;
    view.restore();
    view.own = this.run.clouds;
    view.back.hidden = false;
    for (const [index, cloud] of clouds.entries()) view.clouds[index].place(cloud);
    view.draw();
    this.show();
  }

  destroy() {
    this.view.destroy();
  }
}

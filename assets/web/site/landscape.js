// The landscape on a published site, and the page that plays the run of one of its cells.

import { el, setText } from "../core/dom.js";
import { Landscape } from "../landscape/landscape.js";
import { addressOf, given, go, keepInAddress, query } from "./address.js";
import { load, whyNotLoaded } from "./course.js";
import { VIEW_PARAMETERS, Viewer } from "./viewer.js";

/** @import { Described } from "../landscape/landscape.js" */
/** @import { Course, Place } from "./course.js" */

const TUNED = ["beta", "learning_rate", "schedule", "arms"];
const CELL_PARAMETERS = ["data", "n_train", "latent_dim", "seed", ...TUNED];
const NO_LANDSCAPE =
  "This site has no landscape for this data. Its author can add one with `gdvm study --landscape`.";

/** @param {Course} course @param {string} data @returns {Promise<Described | { error: string }>} */
async function loadLandscape({ landscapes }, data) {
  const file = landscapes.find(({ key }) => key === data)?.file;
  if (!file) return { error: NO_LANDSCAPE };
  return load(file).catch((error) => ({ error: whyNotLoaded(error) }));
}

export class SiteLandscape extends Landscape {
  /** @param {Course} course @param {() => void} changed Puts the page's state in its address. */
  constructor(course, changed) {
    super({
      load: (data) => loadLandscape(course, data),
      openRun: ({ link }) => go(addressOf(link)),
      toggled: changed,
    });
    this.course = course;
    // A dialog cannot open until the page is in the document.
    if (query().get("landscape") === "true") queueMicrotask(() => this.setOpen(true));
  }

  /** @param {Place} place Where the Lab's controls stand. */
  moveTo({ data, n_train, latent_dim }) {
    const lab = { data, n_train: Number(n_train), latent_dim: Number(latent_dim), applies: true };
    this.follow(this.course.landscapes, lab);
  }

  /** Its part of the page's address. */
  get state() {
    return { landscape: this.dialog.open ? "true" : "" };
  }
}

export const isCellAddress = () => CELL_PARAMETERS.every((name) => query().has(name));

/** A cell's networks have tuned settings, which the site's sliders cannot reach. */
export class CellPage {
  /** @param {Course} course */
  constructor(course) {
    this.title = "Lab";
    this.link = given(CELL_PARAMETERS);
    const changed = () => keepInAddress(this.state);
    this.viewer = new Viewer(given(VIEW_PARAMETERS), { changed });
    /** @type {SiteLandscape} */
    this.landscape = new SiteLandscape(course, changed);
    this.landscape.moveTo(this.link);
    this.landscape.node.classList.add("compact"); // There is no β slider for its key to explain.
    this.caption = el("p", { className: "honest", role: "status" });
    const back = el("a", { className: "button", href: addressOf({}) }, "Back to the sliders");
    const credits = el("p", { className: "hint" }, course.credits.join(" "));
    const about = el("div", { className: "about" }, this.landscape.node, back, credits);
    const stage = el("div", { className: "lab-stage" }, this.viewer.node);
    this.node = el("main", { className: "lab" }, this.caption, about, stage);
    this.isDestroyed = false;
    this.play(course, Number(given(["playhead"]).playhead || -1));
  }

  /** @param {Course} course @param {number} playhead */
  async play(course, playhead) {
    const { link } = this;
    const landscape = await loadLandscape(course, link.data);
    if (this.isDestroyed) return;
    const runs = "error" in landscape ? [] : Object.values(landscape.runs).flat(2);
    const run = runs.find((cell) =>
      CELL_PARAMETERS.every((name) => cell.link[name] === link[name]),
    );
    this.viewer.node.hidden = !run?.file;
    if (!run?.file) {
      const why = "error" in landscape ? landscape.error : "";
      return setText(this.caption, `This site cannot show the run that the link asks for. ${why}`);
    }
    const title = course.landscapes.find(({ key }) => key === link.data)?.title;
    const examples = Number(link.n_train).toLocaleString("en");
    setText(
      this.caption,
      `A recorded run from the landscape: ${title}, ${examples} examples, β ${link.beta} in ${link.latent_dim}-D. It is one typical seed of five, and each network has its own tuned learning rate.`,
    );
    this.viewer.play(run.file, playhead >= 0 ? playhead : undefined);
  }

  /** @returns {Place} */
  get state() {
    return { ...this.link, ...this.viewer.settings, ...this.landscape.state };
  }

  get shared() {
    return { ...this.state, playhead: this.viewer.pausedAt };
  }

  destroy() {
    this.isDestroyed = true;
    this.landscape.destroy();
    this.viewer.destroy();
  }
}

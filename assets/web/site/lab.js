// The front page: the Lab, playing.

import { el } from "../core/dom.js";
import { given, keepInAddress } from "./address.js";
import { Controls } from "./controls.js";
import { SiteLandscape } from "./landscape.js";
import { addIntro } from "./tour.js";
import { VIEW_PARAMETERS, Viewer } from "./viewer.js";

/** @import { Course } from "./course.js" */

const HONEST =
  "This page replays real training runs, recorded beforehand. " +
  "The GDVM Lab app trains any other settings.";

export class LabPage {
  /** @param {Course} course */
  constructor(course) {
    const { lab, credits } = course;
    const { playhead, controls: named = "" } = given(["playhead", "controls"]);
    this.title = "Lab";
    this.named = named;
    const changed = () => keepInAddress(this.state);
    const view = given(VIEW_PARAMETERS);
    this.viewer = new Viewer(view, { changed });
    this.controls = new Controls(
      lab,
      given(lab.controls.map(({ name }) => name)),
      ({ file, place }) => {
        this.landscape.moveTo(place);
        missed.hidden = true;
        changed();
        this.viewer.play(file);
      },
      (choice) => this.viewer.preview(choice?.file),
    );
    /** @type {SiteLandscape} */
    this.landscape = new SiteLandscape(course, changed);
    this.landscape.moveTo(this.controls.settled.choice.place);
    if (!named || given(["landscape"]).landscape) this.controls.node.append(this.landscape.node);
    addIntro(course, this.viewer, this.landscape, null);
    this.controls.showOnly(({ name, options }) =>
      named ? named.split(",").includes(name) : options.length > 1,
    );
    const umap = view.view === "umap" ? ["UMAP"] : [];
    const missed = this.controls.missedNote([...Object.keys(given(course.appOnly)), ...umap]);
    const data = lab.controls[0].options;
    const honest = data.length > 1 ? HONEST : `${data[0][1]}. ${HONEST}`;
    const about = el(
      "div",
      { className: "about" },
      el("p", { className: "hint" }, credits.join(" ")),
    );
    const stage = el("div", { className: "lab-stage" }, missed, this.viewer.node);
    const said = el("p", { className: "honest" }, honest);
    this.node = el("main", { className: "lab" }, said, this.controls.node, stage, about);
    const epoch = playhead && Number(playhead) >= 0 ? Number(playhead) : undefined;
    this.viewer.play(this.controls.settled.choice.file, epoch);
  }

  get state() {
    const view = { ...this.viewer.settings, ...this.landscape.state };
    return { ...this.controls.settled.moved, ...view, controls: this.named };
  }

  /** A link that is shared also opens where the playhead was paused. */
  get shared() {
    return { ...this.state, playhead: this.viewer.pausedAt };
  }

  destroy() {
    this.controls.destroy();
    this.landscape.destroy();
    this.viewer.destroy();
  }
}

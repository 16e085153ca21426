// The strip atop a site's Lab, and the page that plays one stop of the tour.

import { el } from "../core/dom.js";
import { Intro } from "../live/intro.js";
import { addressOf, given, go, keepInAddress, query } from "./address.js";
import { SiteLandscape } from "./landscape.js";
import { VIEW_PARAMETERS, Viewer } from "./viewer.js";

/** @import { Course } from "./course.js" */

const HONEST =
  "Each stop of the tour replays a real training run. Its sentence was checked on five seeds, " +
  "and the run is the seed nearest their mean.";

/**
 * @param {Course} course
 * @param {Viewer} viewer
 * @param {SiteLandscape} landscape
 * @param {number | null} at The stop that the viewer plays.
 */
export function addIntro({ tour, lessons }, viewer, landscape, at) {
  const intro = new Intro({
    openStop: (stop) => go(addressOf(stop === null ? {} : { tour: String(stop + 1) })),
    openLandscape: () => landscape.toggle(true),
    openLessons: () => go(addressOf({ lesson: lessons[0].name })),
  });
  intro.show({ stops: tour, at, hasLessons: lessons.length > 0 });
  viewer.player.root.prepend(intro.node);
  viewer.player.curves.choice.usualCount = 4; // So many fit beside the Lab's panels.
}

/** The index of the stop that the address names, or -1. @param {Course} course */
export const stopInAddress = ({ tour }) =>
  tour.findIndex((_, index) => query().get("tour") === String(index + 1));

export class TourPage {
  /** @param {Course} course */
  constructor(course) {
    this.at = stopInAddress(course);
    const { title, file, curves, place } = course.tour[this.at];
    this.title = title;
    const changed = () => keepInAddress(this.state);
    this.viewer = new Viewer({ curves, ...given(VIEW_PARAMETERS) }, { changed });
    /** @type {SiteLandscape} */
    this.landscape = new SiteLandscape(course, changed);
    this.landscape.moveTo(place);
    this.landscape.node.classList.add("compact");
    addIntro(course, this.viewer, this.landscape, this.at);
    const back = el("a", { className: "button", href: addressOf({}) }, "Back to the sliders");
    const about = el(
      "div",
      { className: "about" },
      el("p", {}, HONEST),
      this.landscape.node,
      back,
      el("p", { className: "hint" }, course.credits.join(" ")),
    );
    const stage = el("div", { className: "lab-stage" }, this.viewer.node);
    this.node = el("main", { className: "lab" }, stage, about);
    const playhead = Number(query().get("playhead") || -1);
    this.viewer.play(file, playhead >= 0 ? playhead : undefined);
  }

  /** @returns {import("./course.js").Place} */
  get state() {
    return { tour: String(this.at + 1), ...this.viewer.settings, ...this.landscape.state };
  }

  get shared() {
    return { ...this.state, playhead: this.viewer.pausedAt };
  }

  destroy() {
    this.landscape.destroy();
    this.viewer.destroy();
  }
}

// The strip atop the Lab. It says what GDVM is, or gives the sentence of a stop of the tour.

import { el, setText } from "../core/dom.js";
import { outlineDiagram } from "./diagram.js";

/** @typedef {{ title: string, sentence: string }} Stop What gdvm/lessons/tour.py describes. */

/**
 * @typedef {object} Host
 * @property {(stop: number | null) => void} openStop Null leaves the tour for the opening run.
 * @property {() => void} openLandscape
 * @property {() => void} openLessons
 */

const DEFINITION =
  ", the generative-discriminative variational model, is a classifier with one Gaussian hidden " +
  "layer, z, which a penalty β·KL pulls towards a prior. Each point is an example in that layer.";

export class Intro {
  /** @param {Host} host */
  constructor(host) {
    /** @type {number | null} The stop whose run is shown. */
    this.at = null;
    /** Where the tour goes on after the reader has changed a setting. */
    this.resumeAt = 0;
    /** @type {Stop[]} */
    this.stops = [];
    const start = () => host.openStop(this.resumeAt);
    this.start = el("button", { className: "forward", onclick: start });
    this.lessons = el("button", { onclick: () => host.openLessons() }, "Start the lessons");
    this.about = el(
      "div",
      { hidden: true },
      outlineDiagram(),
      el("p", {}, el("strong", {}, "GDVM"), DEFINITION),
      el("nav", { ariaLabel: "Ways to begin" }, this.start, this.lessons),
    );

    const back = () => host.openStop(this.at ? this.at - 1 : null);
    const next = () => {
      const following = (this.at ?? 0) + 1;
      if (following < this.stops.length) host.openStop(following);
      else host.openLandscape();
    };
    const leave = () => {
      this.resumeAt = 0;
      host.openStop(null);
    };
    this.count = el("span", { className: "count" });
    this.words = el("p", { role: "status" });
    this.next = el("button", { className: "forward", onclick: next });
    const buttons = [
      el("button", { onclick: back }, "Back"),
      this.next,
      el("button", { onclick: leave, ariaLabel: "Leave the tour", title: "Leave the tour" }, "×"),
    ];
    const nav = el("nav", { ariaLabel: "Tour" }, ...buttons);
    this.tour = el("div", { className: "tour", hidden: true }, this.count, this.words, nav);
    this.node = el("div", { className: "intro", hidden: true }, this.about, this.tour);
  }

  /** @param {{ stops: Stop[], at: number | null, hasLessons: boolean } | undefined} shown */
  show(shown) {
    this.node.hidden = !shown;
    if (!shown) return;
    const { stops, at, hasLessons } = shown;
    const isLast = at === stops.length - 1;
    if (at !== null && at !== this.at) this.resumeAt = isLast ? 0 : at;
    const isSame = at === this.at;
    Object.assign(this, { stops, at });
    const hadFocus = this.node.matches(":focus-within");
    this.about.hidden = at !== null;
    this.tour.hidden = at === null;
    this.lessons.hidden = !hasLessons;
    this.start.hidden = !stops.length;
    setText(this.start, this.resumeAt ? "Back to the tour" : "Take the tour");
    if (isSame) return;
    if (hadFocus) (at === null ? this.start : this.next).focus({ preventScroll: true });
    if (at === null) return;
    const { title, sentence } = stops[at];
    setText(this.count, `${at + 1} of ${stops.length}`);
    this.words.replaceChildren(el("strong", {}, `${title}.`), ` ${sentence}`);
    setText(this.next, isLast ? "See all settings" : "Next");
  }
}

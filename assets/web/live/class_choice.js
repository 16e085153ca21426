// The reader's choice of the three classes that the plane passes through.

import { el } from "../core/dom.js";
import { Lead } from "../core/lead.js";
import { confusionCounts, mostConfused } from "./class_plane.js";

/** @typedef {any} Reel A `Reel` of live/reel.js, which has no types. */

const PLACES = ["Left", "Right", "Top"];
const HINT = "The plane passes through these classes’ means, and shows only their points.";

const SEPARATOR = "~"; // Between the names in a link. A lesson's settings use the comma already.

/** @param {string} name */
const inLink = (name) => name.replaceAll(SEPARATOR, "").trim();

/**
 * The three classes that the arms confuse most at a frame.
 * @param {Reel} reel
 * @param {number} index
 */
function confusedAt(reel, index) {
  const { arms, data } = reel.run;
  const predictions = [...arms.keys()].flatMap((k) => {
    const predicted = reel.arm(k, index)?.predicted;
    return predicted ? [predicted] : [];
  });
  const { classes } = data.planes;
  return mostConfused(classes, confusionCounts(classes, data.labels, predictions));
}

export class ClassChoice {
  /**
   * @param {() => void} changed Redraws the view.
   * @param {(text: string) => void} keep Puts the choice in the link.
   */
  constructor(changed, keep) {
    this.changed = changed;
    this.keep = keep;
    /** The link's three names, or "" if the reader has not chosen. */
    this.text = "";
    /** The last such text whose classes could be shown. */
    this.shownText = "";
    /** @type {{ reel: Reel, index: number } | null} */
    this.onScreen = null;
    this.lead = new Lead((/** @type {string | null} */ text) => {
      this.text = text ?? this.text; // Null where no link ever answers, as in a report.
    });
    /** @type {HTMLSelectElement[]} */
    this.menus = PLACES.map((_, place) => el("select", { onchange: () => this.pickAt(place) }));
    /** @type {HTMLElement} */
    this.popover = el(
      "div",
      { className: "class-choice", popover: "auto" },
      ...this.menus.map((menu, place) => el("label", {}, el("span", {}, PLACES[place]), menu)),
      el("button", { onclick: () => this.pickConfused() }, "Most confused at this epoch"),
      el("p", { className: "quiet" }, HINT),
    );
    const about = { title: "Choose the three classes", popoverTargetElement: this.popover };
    this.button = el("button", { ...about, className: "classes", hidden: true }, "Classes");
    this.button.onclick = () => this.place();
  }

  /** @param {string} text The choice that the page's link holds. */
  receive(text) {
    this.lead.receive(text, { text });
  }

  /**
   * The classes that the link names. Null unless they are three of those on offer.
   * @param {Reel} reel
   */
  named({ run: { data } }) {
    /** @type {number[]} */
    const offered = data.planes.classes;
    const named = this.text
      .split(SEPARATOR)
      .map((name) => offered.find((k) => inLink(data.classes[k]) === name.trim()) ?? -1);
    return named.length === 3 && new Set(named).size === 3 && !named.includes(-1) ? named : null;
  }

  /**
   * Until the reader picks, the classes are those whose inputs look most alike. Networks confuse
   * them too, and they are the same for every arm, frame and β.
   * @param {Reel} reel
   * @returns {number[] | null} Null if the run has no plane to show.
   */
  classesFor(reel) {
    const { planes } = reel.run.data;
    if (!planes || !reel.maps.mapped.includes(true)) return null;
    return this.named(reel) ?? mostConfused(planes.classes, planes.lookalikes);
  }

  /** @param {Reel} reel @param {number} index The frame on screen. */
  show(reel, index) {
    const { chosen } = reel.planes;
    const { classes, planes, key } = reel.run.data;
    this.button.hidden = !chosen;
    if (!chosen) return;
    const isNewData = this.onScreen?.reel.run.data.key !== key;
    this.onScreen = { reel, index };
    for (const [place, menu] of this.menus.entries()) {
      const option = (/** @type {number} */ k) => el("option", { value: k }, classes[k]);
      if (isNewData) menu.replaceChildren(...planes.classes.map(option));
      if (menu.value !== String(chosen[place])) menu.value = chosen[place];
    }
  }

  /** What to say if the link's classes cannot be shown, or "". @param {Reel} reel */
  problem(reel) {
    if (!(this.text && reel.planes.chosen)) return "";
    if (this.named(reel)) this.shownText = this.text;
    if (this.text === this.shownText) return ""; // Moving on to other data is no mistake.
    return `The plane cannot pass through “${this.text.slice(0, 60)}”. Pick three under “Classes”.`;
  }

  /** Put the menus under their button, and within the window. */
  place() {
    const { left, bottom } = this.button.getBoundingClientRect();
    const across = `max(4px, min(${left}px, 100vw - var(--width) - 4px))`;
    Object.assign(this.popover.style, { left: across, top: `${bottom + 4}px` });
  }

  /** A class that is in another menu already changes places. @param {number} place */
  pickAt(place) {
    /** @type {number[]} */
    const before = this.onScreen?.reel.planes.chosen;
    const picked = Number(this.menus[place].value);
    this.pick(before.map((k) => (k === picked ? before[place] : k)).with(place, picked));
  }

  pickConfused() {
    if (this.onScreen) this.pick(confusedAt(this.onScreen.reel, this.onScreen.index));
  }

  /** @param {number[]} chosen */
  pick(chosen) {
    const { classes } = this.onScreen?.reel.run.data ?? {};
    this.text = chosen.map((k) => inLink(classes[k])).join(SEPARATOR);
    this.lead.take({ text: this.text });
    this.changed();
    this.keep(this.text);
  }
}

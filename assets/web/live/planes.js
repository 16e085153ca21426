// A run's frames in the plane through three classes' means, and the words that describe that plane.

import { latentName } from "../core/latent_name.js";
import { planeThrough } from "./class_plane.js";

/** @import { InSpan, Offer, Plane } from "./class_plane.js" */

/**
 * @typedef {object} Data The part of a run's description that a plane needs.
 * @property {string[]} classes
 * @property {number[]} labels
 * @property {Offer | null} [planes] Null where the data has no three classes to pass through.
 */

const DEGENERATE = ["their means coincide", "their means lie on a line"];

export class Planes {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    /** @type {number[] | null} The three classes, or null while another view is chosen. */
    this.chosen = null;
    /** @type {WeakMap<object, Plane>} */
    this.cache = new WeakMap();
  }

  /** @param {number[] | null} chosen */
  choose(chosen) {
    if (String(chosen) !== String(this.chosen)) this.cache = new WeakMap();
    this.chosen = chosen;
  }

  /**
   * An arm's frame in the chosen plane. Null without one, or up to two dimensions.
   * @param {Partial<InSpan> | null} arm
   */
  of(arm) {
    const { chosen, cache, data } = this;
    if (!(chosen && data.planes && arm?.span)) return null;
    if (!cache.has(arm)) {
      cache.set(arm, planeThrough(chosen, { ...arm, span: arm.span }, data.planes, data.labels));
    }
    return cache.get(arm) ?? null;
  }

  /** As in "plane through 4, 7 and 9". */
  get title() {
    const [first, second, third] = (this.chosen ?? []).map((k) => this.data.classes[k]);
    return `plane through ${first}, ${second} and ${third}`;
  }

  /**
   * A panel's caption, and a remark that replaces the one on its scale.
   * @param {Plane} plane
   * @param {import("../core/latent_name.js").Arm} arm
   */
  caption({ meansSpan }, arm) {
    return [`${arm.latentDim}-D ${latentName(arm)}, ${this.title}`, DEGENERATE[meansSpan] ?? ""];
  }
}

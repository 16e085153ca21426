// A run's t-SNE and UMAP, one map for each frame of each arm above two dimensions.
// They arrive apart from the frames, whose PCA is shown wherever there is no map.

import { floats } from "../core/network.js";

/** Milliseconds for which the playhead waits for a map, before it goes on with the PCA. */
const PATIENCE = 20000;

/**
 * @typedef {{ xy: Float32Array, reach: number[], isEarlier?: boolean }} LiveMap
 * @typedef {{ xy: string | Float32Array, reach: number[] } | null} SentMap
 *
 * @typedef {object} Answer gdvm/views/live_projections.py makes it.
 * @property {SentMap[][]} arms Each arm's next maps.
 * @property {boolean} complete
 * @property {boolean} [more] Whether further maps are ready already.
 * @property {string | null} [message] Why they could not be computed.
 *
 * @typedef {(method: string, track: MapTrack) => () => void} Follow Returns what stops it.
 */

/** The maps of one method. A frame whose map would invent clusters has null. */
export class MapTrack {
  /**
   * @param {number} arms
   * @param {() => void} changed
   */
  constructor(arms, changed) {
    this.changed = changed;
    /** @type {(LiveMap | null)[][]} */
    this.arms = Array.from({ length: arms }, () => []);
    this.complete = false;
    /** Whether all that was ready has arrived. */
    this.caughtUp = false;
    this.message = "";
    /** Milliseconds until the next request. It grows while nothing comes. */
    this.pause = 0;
  }

  get starts() {
    return this.arms.map((maps) => maps.length);
  }

  /**
   * @param {Answer} answer
   * @returns {boolean} Whether there is nothing left to ask for.
   */
  receive({ arms, complete, more, message }) {
    arms.forEach((maps, k) => {
      this.arms[k].push(...maps.map((map) => map && { ...map, xy: floats(map.xy) }));
    });
    const hasNews = arms.some((maps) => maps.length > 0);
    this.pause = more ? 0 : hasNews ? 200 : Math.min(this.pause + 100, 600);
    this.caughtUp ||= !more;
    Object.assign(this, { complete, message: message ?? "" });
    this.changed();
    return complete;
  }

  /** @param {string} trouble */
  report(trouble) {
    if (trouble) this.receive({ arms: [], complete: false, message: trouble });
  }
}

export class Maps {
  /**
   * @param {{ arms: { latentDim: number }[] }} run
   * @param {Follow | undefined} follow
   * @param {() => void} changed
   */
  constructor(run, follow, changed) {
    this.mapped = run.arms.map((arm) => arm.latentDim > 2);
    this.follow = follow;
    this.changed = changed;
    this.method = "pca";
    /** @type {Record<string, MapTrack>} */
    this.tracks = {};
    this.stopFollowing = () => {};
    this.waited = { at: -1, since: 0 };
  }

  /** The chosen method's maps, unless that is PCA or no arm needs them. */
  get track() {
    return /** @type {MapTrack | undefined} */ (this.tracks[this.method]);
  }

  /** Whether the panels above two dimensions show maps, or will once those have come. */
  get inUse() {
    const { track } = this;
    return Boolean(track && (!track.complete || track.arms.some((maps) => maps.length > 0)));
  }

  /** Whether all panels do. */
  get everywhere() {
    return this.inUse && !this.mapped.includes(false);
  }

  /** @param {string} method */
  choose(method) {
    if (method === this.method) return;
    this.stopFollowing();
    this.method = method;
    this.waited.at = -1;
    if (method === "pca" || !this.mapped.includes(true) || !this.follow) return;
    this.tracks[method] ??= new MapTrack(this.mapped.length, this.changed);
    const track = this.tracks[method];
    if (!track.complete) this.stopFollowing = this.follow(method, track);
  }

  stop() {
    this.stopFollowing();
    this.follow = undefined;
  }

  /**
   * Arm k's map of a frame: null if it would mislead, and undefined if there is none so far.
   * @param {number} k
   * @param {number} index
   */
  at(k, index) {
    return this.track?.arms[k][index];
  }

  /**
   * Whether a frame can be shown, and not as a PCA that a stored map would replace a moment later.
   * @param {number} index
   */
  canShow(index) {
    const { track, mapped } = this;
    return !track || track.caughtUp || track.arms.every((maps, k) => !mapped[k] || index in maps);
  }

  /**
   * How far the playhead may go. It waits for a map as it does for training, but not for long.
   * @param {{ arms: unknown[] }[]} frames
   * @param {number} position
   * @param {number} now In milliseconds.
   */
  limit(frames, position, now) {
    const { track, mapped } = this;
    if (!track || track.complete || track.message) return Infinity;
    const lacking = frames.findIndex(({ arms }, index) =>
      arms.some((arm, k) => arm && mapped[k] && index >= track.arms[k].length),
    );
    if (lacking === 0 && this.method === "umap") return Infinity; // It may have to compile first.
    const last = Math.max(0, lacking - 1);
    if (lacking < 0 || position > last) return Infinity;
    if (position < last) return last;
    if (this.waited.at !== lacking) this.waited = { at: lacking, since: now };
    return now - this.waited.since < PATIENCE ? last : Infinity;
  }
}

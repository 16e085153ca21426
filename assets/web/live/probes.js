// The results of probes: what a worker finds out about each finished arm (gdvm/runs/probes.py).

import { fromTyped } from "../core/arrays.js";
import { el, setText } from "../core/dom.js";

/**
 * @typedef {{ arrays: Record<string, Float32Array>, record: any }} Probed One arm's result.
 *
 * @typedef {object} Answer gdvm/server/probe_route.py makes it.
 * @property {({ arrays: Record<string, any>, record: any } | null)[]} arms Null for no news.
 * @property {boolean} complete
 * @property {string | null} [message] Why an arm has no result.
 *
 * @typedef {object} Source The part of a run's source (core/sources.js) that has its probes.
 * @property {(name: string, track: ProbeTrack) => () => void} [followProbe] Returns what stops it.
 * @property {(name: string) => boolean} [hasProbe]
 */

/** One probe's results so far. */
export class ProbeTrack {
  /**
   * @param {number} arms
   * @param {() => void} changed
   */
  constructor(arms, changed) {
    this.changed = changed;
    /** @type {(Probed | null)[]} */
    this.arms = Array(arms).fill(null);
    this.complete = false;
    this.message = "";
  }

  get serials() {
    return this.arms.map((arm) => arm?.record.serial ?? 0);
  }

  /**
   * @param {Answer} answer
   * @returns {boolean} Whether there is nothing left to ask for.
   */
  receive({ arms, complete, message }) {
    for (const [k, arm] of arms.entries()) {
      if (!arm) continue;
      const arrays = Object.entries(arm.arrays).map(([name, sent]) => [name, fromTyped(sent)]);
      this.arms[k] = { arrays: Object.fromEntries(arrays), record: arm.record };
    }
    const hasNews = arms.some(Boolean) || complete || (message ?? "") !== this.message;
    Object.assign(this, { complete, message: message ?? "" });
    if (hasNews) this.changed();
    return complete;
  }

  /** @param {string} trouble */
  report(trouble) {
    if (trouble) this.receive({ arms: [], complete: false, message: trouble });
  }
}

/** A run's probes. Only those that are asked for are fetched. */
export class Probes {
  /**
   * @param {{ arms: unknown[] }} run
   * @param {Source} source
   * @param {() => void} changed
   */
  constructor(run, source, changed) {
    this.run = run;
    this.source = source;
    this.changed = changed;
    /** @type {Map<string, { track: ProbeTrack, stop: () => void }>} */
    this.followed = new Map();
    this.isStopped = false;
  }

  /** @param {string} name */
  has(name) {
    return this.source.hasProbe?.(name) ?? false;
  }

  /** The probe's results, which begin to come when this is first called. @param {string} name */
  track(name) {
    const known = this.followed.get(name);
    if (known) return known.track;
    const track = new ProbeTrack(this.run.arms.length, this.changed);
    const stop = !this.isStopped && this.source.followProbe?.(name, track);
    this.followed.set(name, { track, stop: stop || (() => {}) });
    return track;
  }

  /** Drop the probes that have not ended well. They start again when they are next asked for. */
  dropUnfinished() {
    for (const [name, { track, stop }] of this.followed) {
      if (track.complete && !track.message) continue;
      stop();
      this.followed.delete(name);
    }
  }

  stop() {
    this.isStopped = true;
    for (const { stop } of this.followed.values()) stop();
  }
}

/** A pane's line on why its probe is not on screen, with a button to the last frame. */
export class ProbeStatus {
  /** @param {any} player */
  constructor(player) {
    this.player = player;
    this.text = el("span");
    this.toEnd = el("button", { onclick: () => player.panes.goToEnd() }, "Go there");
    this.node = el("p", { className: "probe-status", role: "status" }, this.text, " ", this.toEnd);
  }

  /** @param {ProbeTrack} track */
  show(track) {
    const { reel, panes, transport } = this.player;
    const last = `epoch ${reel.run.epochs}`;
    const isElsewhere = reel.complete && !panes.isAtEnd && !track.message;
    // After "Train it live", the recording plays on until the first live frame has come.
    const isGoingLive = reel.run.recorded && transport.recorded.hidden;
    let text = isGoingLive && track.message ? "This waits for the live run." : track.message;
    if (!text && !reel.complete) text = `This waits for the end of training, at ${last}.`;
    if (!text && !track.complete && track.arms.includes(null)) text = "Computing…";
    if (!text && this.player.still) text = "This is still about the run before the slider moved.";
    if (!text && isElsewhere) text = `This is about the networks at ${last}.`;
    setText(this.text, text);
    this.toEnd.hidden = !isElsewhere || Boolean(this.player.still);
    this.node.hidden = !text;
  }
}

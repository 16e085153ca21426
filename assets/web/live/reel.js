// A run's frames, as they arrive from its source.

import { grown } from "./growth.js";
import { Maps } from "./maps.js";
import { floats } from "../core/network.js";
import { roundUp } from "../core/numbers.js";
import { Planes } from "./planes.js";
import { Probes } from "./probes.js";

const RUNGS = [1, 1.4, 2, 2.5, 3, 3.5, 4.5, 6, 8, 10];

export class Reel {
  constructor(run, source, samples, changed) {
    Object.assign(this, { run, samples, changed });
    Object.assign(this, { frames: [], statuses: [], complete: false, trouble: "" });
    this.maps = new Maps(run, source.followMaps, changed);
    this.planes = new Planes(run.data);
    this.probes = new Probes(run, source, changed);
    const stopFrames = source.follow(this);
    this.stop = () => (stopFrames(), this.maps.stop(), this.probes.stop());
  }

  report(trouble) {
    this.trouble = trouble;
    if (trouble) this.changed();
  }

  get failed() {
    return this.statuses.some((status) => status.state === "failed");
  }

  // The place in the queue of the arm that is furthest back, or 0.
  get place() {
    return Math.max(0, ...this.statuses.map((status) => status.place ?? 0));
  }

  receive({ frames, statuses, complete }) {
    const resumed = this.statuses.some((old, k) => old.state === "failed" && statuses[k].state !== "failed");
    Object.assign(this, { statuses, complete });
    if (this.run.watched) this.run = grown(this.run, frames, statuses);
    if (resumed) {
      // Frames from which a failed arm was missing are fetched again.
      const gap = this.frames.findIndex((frame) => frame.arms.some((arm, k) => !arm && !statuses[k].message));
      if (gap >= 0) this.frames.length = gap;
      this.complete = false;
    } else {
      for (const frame of frames) this.frames.push({ ...frame, arms: frame.arms.map((arm) => arm && this.unpack(arm)) });
    }
    this.changed();
    return this.complete && !this.failed;
  }

  unpack(arm) {
    const [xy, covariance, head, stars] = [arm.xy, arm.covariance, arm.head, arm.stars].map(floats);
    return { ...arm, xy, covariance, head, stars, predicted: arm.predicted && this.samples.read(arm.predicted) };
  }

  // Arm k at a frame, or where it stopped if that was earlier.
  arm(k, index) {
    return this.frames.slice(0, index + 1).findLast((frame) => frame.arms[k])?.arms[k] ?? null;
  }

  // Likewise for its t-SNE or UMAP, as `Maps.at` gives it.
  map(k, index) {
    return this.maps.at(k, this.frames.slice(0, index + 1).findLastIndex((frame) => frame.arms[k]));
  }

  // Stored maps are worth a moment's wait. The first picture of a run in training waits for nothing.
  canShow(index) {
    return this.maps.canShow(index) || (index === 0 && this.statuses.some(({ state }) => state !== "done"));
  }

  // Half the height of arm k's view at a frame. It moves in a few round steps, and only when the
  // points have outgrown it or have left much of it empty for three frames.
  half(k, index, aspect) {
    const { smallestView } = this.samples;
    let [half, roomy] = [smallestView, 0];
    for (const { arms } of this.frames.slice(0, index + 1)) {
      if (!arms[k]) break;
      const { reach } = this.planes.of(arms[k]) ?? arms[k];
      const needed = 1.05 * Math.max(reach[0] / aspect, reach[1], 1e-9);
      roomy = needed < half / 1.45 ? roomy + 1 : 0;
      if (needed > half || roomy === 3) half = Math.max(smallestView, roundUp(1.05 * needed, RUNGS));
      roomy %= 3;
    }
    return half;
  }
}

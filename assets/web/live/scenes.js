// What a panel draws at a frame, and between two. core/scatter.js describes a scene.

import { inputScene } from "../core/input_plane.js";
import { mixAll, mixScale } from "../core/numbers.js";

const MARGIN = 1.1; // Around a map.
const SWITCH = 500; // Milliseconds from one projection of a frame to another.

/** @typedef {Record<string, any>} Scene */

/**
 * @param {any} reel
 * @param {number} k The arm.
 * @param {number} index The frame.
 * @param {number} aspect The panel's width over its height.
 * @returns {Scene | null}
 */
export function sceneAt(reel, k, index, aspect) {
  const arm = reel.arm(k, index);
  if (!arm) return null;
  const map = reel.map(k, index);
  const plane = reel.planes.of(arm);
  const { xy, covariance, withEllipse, head, stars } = map ?? plane ?? arm;
  const unmapped = plane ? reel.planes.title : "pca";
  const inputs = inputScene(reel.samples, arm, aspect);
  const flat = reel.run.arms[k].latentDim === 1 ? "strip" : "plane";
  const half = map
    ? MARGIN * Math.max(map.reach[0] / aspect, map.reach[1])
    : reel.half(k, index, aspect);
  return {
    kind: map ? "map" : flat,
    method: map ? reel.maps.method : unmapped,
    view: { x: 0, y: 0, half },
    xy,
    covariance,
    withEllipse,
    head,
    stars,
    predicted: arm.predicted,
    centres: reel.samples.centres(xy),
    showPrior: !map && !reel.run.arms[k].isPlain,
    planeAxes: plane?.axes,
    within: arm.distances?.[0],
    between: arm.distances?.[1],
    klByDimension: arm.klByDimension,
    inputs,
    title: inputs && !reel.maps.mapped[k] ? "Latent" : "", // Above 2-D, the charts stand there.
  };
}

/**
 * @param {Scene | null} from
 * @param {Scene | null} to
 * @param {number} t From 0 to 1.
 * @returns {Scene | null}
 */
export function blend(from, to, t) {
  if (!from || !to || t === 1) return to;
  /** @type {Scene} */
  const scene = { ...from, inset: null };
  if (from.method !== to.method) {
    // The two have different units, so the points move straight across the screen.
    // One that the other view leaves out stays where it is.
    const ratio = from.view.half / to.view.half;
    for (const part of ["xy", "centres"]) {
      const rescale = (/** @type {number} */ value, /** @type {number} */ i) =>
        Number.isNaN(value) ? from[part][i] : value * ratio;
      scene[part] = mixAll(from[part], to[part].map(rescale), t);
    }
    return scene;
  }
  scene.view = { ...from.view, half: mixScale(from.view.half, to.view.half, t) };
  for (const part of ["xy", "covariance", "head", "stars", "centres"]) {
    scene[part] = mixAll(from[part], to[part], t);
  }
  for (const part of ["within", "between", "klByDimension"]) {
    if (from[part]?.length === to[part]?.length) scene[part] = mixAll(from[part], to[part], t);
  }
  return scene;
}

/** Moves the panels' points smoothly when a map replaces a PCA, or the reader switches. */
export class Crossfade {
  constructor() {
    /** @type {WeakMap<object, { from: Scene, began: number }>} */
    this.fades = new WeakMap();
    /** Until when the panels have to be drawn again. */
    this.until = 0;
  }

  /**
   * What to draw now in place of `scene`.
   * @param {{ scene: Scene | null, zoomed: unknown, zoomTo: (view: null) => void }} scatter
   * @param {Scene | null} scene
   * @param {number} now In milliseconds.
   * @param {boolean} smooth
   */
  ease(scatter, scene, now, smooth) {
    const before = scatter.scene;
    if (before && scene && before.method !== scene.method) {
      if (scatter.zoomed) scatter.zoomTo(null);
      if (smooth) {
        this.fades.set(scatter, { from: before, began: now });
        this.until = now + SWITCH;
      }
    }
    const fade = this.fades.get(scatter);
    const left = fade ? 1 - (now - fade.began) / SWITCH : 0;
    if (fade && smooth && left > 0 && fade.from.xy.length === scene?.xy.length) {
      return blend(scene, fade.from, Math.min(0.999, left * left * (3 - 2 * left)));
    }
    this.fades.delete(scatter);
    return scene;
  }
}

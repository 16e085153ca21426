// One arm's decoder in its panel: the image at a place or of a point, and the grid of images.

import { el } from "../core/dom.js";
import { meanOf } from "./class_plane.js";
import { decode, liftThrough } from "./decoder_network.js";

/**
 * @typedef {object} Picture The part of what core/paint.js draws that a decoder needs.
 * @property {string} kind
 * @property {Float32Array} xy
 * @property {Float32Array} pixels
 * @property {number[][]} [planeAxes]
 * @property {{ toData: (x: number, y: number) => number[] }} camera
 * @property {{ x: number, y: number, half: number }} view
 * @property {number} width
 * @property {number} height
 * @property {{ labels: number[] }} samples
 * @property {{ text: string }} theme
 */

const CELL = 30; // About the side of a cell of the grid, in pixels.

export class DecodedPanel {
  /** @param {import("./probes.js").Probed} probed @param {number} latentDim */
  constructor({ arrays, record }, latentDim) {
    this.arrays = arrays;
    this.latentDim = latentDim;
    const [channels, height, width] = /** @type {number[]} */ (record.shape);
    this.channels = channels;
    this.height = height;
    this.width = width;
    /** @type {number[] | null} The classes of the plane on screen, if that is the view. */
    this.classes = null;
    /** @type {WeakMap<Float32Array, (x: number, y: number) => number[]>} By the points' places. */
    this.lifts = new WeakMap();
    /** @type {{ xy: Float32Array, key: string, canvas: HTMLCanvasElement } | null} */
    this.lastGrid = null;
    this.single = el("canvas", { width: this.width, height: this.height });
  }

  /** @param {number} i A held-out example. */
  muOf(i) {
    return this.arrays.mu.subarray(i * this.latentDim, (i + 1) * this.latentDim);
  }

  /** @param {Picture} picture */
  makeLift({ xy, planeAxes, samples }) {
    const all = Array.from({ length: xy.length / 2 }, (_, i) => i);
    const ofClass = (/** @type {number} */ k) => all.filter((i) => samples.labels[i] === k);
    const groups = planeAxes && this.classes ? this.classes.map(ofClass) : all.map((i) => [i]);
    return liftThrough(
      groups.map((group) => meanOf(group.map((i) => xy.subarray(2 * i, 2 * i + 2)))),
      groups.map((group) => meanOf(group.map((i) => this.muOf(i)))),
    );
  }

  /**
   * The z at a pixel. No z belongs to a place on a t-SNE or UMAP, so a point nearby stands in.
   * @param {Picture} picture @param {number} left @param {number} top
   * @returns {ArrayLike<number> | null}
   */
  latentAt(picture, left, top) {
    const { kind, xy, pixels, camera } = picture;
    if (kind === "map") {
      let [nearest, least] = [-1, 0.7 * CELL];
      for (let i = 0; i < pixels.length / 2; i++) {
        const distance = Math.hypot(pixels[2 * i] - left, pixels[2 * i + 1] - top);
        if (distance < least) [nearest, least] = [i, distance];
      }
      return nearest < 0 ? null : this.muOf(nearest);
    }
    const [x, y] = camera.toData(left, top);
    if (this.latentDim <= 2) return [x, y].slice(0, this.latentDim);
    const lift = this.lifts.get(xy) ?? this.makeLift(picture);
    this.lifts.set(xy, lift);
    return lift(x, y);
  }

  /** @param {ArrayLike<number>} z @param {boolean} asInk Whether grey sets the opacity. */
  imageData(z, asInk) {
    const values = decode(this.arrays, z);
    const image = new ImageData(this.width, this.height);
    const count = this.width * this.height;
    const channelStride = this.channels === 3 ? count : 0;
    for (let i = 0; i < count; i++) {
      for (let c = 0; c < 3; c++) image.data[4 * i + c] = 255 * values[c * channelStride + i];
      image.data[4 * i + 3] = asInk ? 255 * values[i] : 255;
    }
    return image;
  }

  /** The image of z, on a canvas that the next call paints over. @param {ArrayLike<number>} z */
  image(z) {
    this.single.getContext("2d").putImageData(this.imageData(z, false), 0, 0);
    return this.single;
  }

  /**
   * A canvas as large as the panel, with the image of each cell's centre in that cell.
   * @param {Picture} picture
   */
  grid(picture) {
    const { xy, view, width, height, theme } = picture;
    const key = [view.x, view.y, view.half, width, height, theme.text].join();
    if (this.lastGrid?.xy === xy && this.lastGrid.key === key) return this.lastGrid.canvas;
    const [columns, rows] = [width, height].map((side) => Math.max(1, Math.round(side / CELL)));
    const canvas = el("canvas", { width: columns * this.width, height: rows * this.height });
    const context = canvas.getContext("2d");
    const isGrey = this.channels !== 3;
    for (let row = 0; row < rows; row++) {
      for (let column = 0; column < columns; column++) {
        const [left, top] = [((column + 0.5) * width) / columns, ((row + 0.5) * height) / rows];
        const z = this.latentAt(picture, left, top);
        if (z)
          context.putImageData(this.imageData(z, isGrey), column * this.width, row * this.height);
      }
    }
    if (isGrey) {
      Object.assign(context, { globalCompositeOperation: "source-in", fillStyle: theme.text });
      context.fillRect(0, 0, canvas.width, canvas.height);
    }
    this.lastGrid = { xy, key, canvas };
    return canvas;
  }
}

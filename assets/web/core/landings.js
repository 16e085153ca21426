// New inputs among a scatter's points: where they land, and how they are painted.

import { ellipse } from "./geometry.js";
import { clamp } from "./numbers.js";

/**
 * @typedef {object} Landing gdvm/export/landings.py makes these.
 * @property {number[]} xy In the plane of μ, or of its PCA.
 * @property {[number, number, number]} [covariance]
 * @property {number} [sigma]
 * @property {number[]} [span] In the span of the class means, where a run has planes through them.
 * @property {number[]} [spanFactor]
 * @property {number[]} [neighbours] The nearest points in the latent space, above two dimensions.
 * @property {string} label
 * @property {[string, number][]} ranked
 *
 * @typedef {Landing & { note: string, trail: number[][], image: HTMLImageElement | null }} Poked
 * @typedef {{ places: number[][], image: HTMLImageElement | null }} Strangers
 *
 * @typedef {object} Picture The part of a scatter's picture that these layers read.
 * @property {string} kind
 * @property {{ toPixel: (x: number, y: number) => number[] }} camera
 * @property {Float32Array} pixels
 * @property {Record<string, string>} theme
 * @property {number} width
 * @property {number} height
 * @property {Poked} [poked]
 * @property {Strangers} [strangers]
 */

const SHEET_COLUMNS = 40;
const EDGE = 12; // Pixels from the border at which a place beyond it is shown.

// Draws of ε ~ N(0, I), on a spiral so that the cloud moves only when μ and σ do.
const NOISE = Array.from({ length: 48 }, (_, i) => {
  const radius = Math.sqrt(-2 * Math.log(1 - (i + 0.5) / 48));
  return [radius * Math.cos(2.39996 * i), radius * Math.sin(2.39996 * i)];
});

/**
 * Where a landing lies in a scene. On a t-SNE or UMAP it joins the most central of its neighbours,
 * halfway to the next: the mean of them all could fall into the gap between two clusters.
 * @param {Landing} landing
 * @param {{ kind: string, xy: Float32Array }} scene
 */
export function place({ xy, neighbours }, scene) {
  if (scene.kind !== "map" || !neighbours) return xy;
  const near = neighbours.map((i) => [scene.xy[2 * i], scene.xy[2 * i + 1]]);
  const gaps = (/** @type {number[]} */ [x, y]) => near.map(([u, v]) => Math.hypot(u - x, v - y));
  const totals = near.map((one) => gaps(one).reduce((sum, gap) => sum + gap));
  const central = near[totals.indexOf(Math.min(...totals))];
  const from = gaps(central);
  const next = near[from.indexOf(from.toSorted((a, b) => a - b)[1])] ?? central;
  return central.map((value, axis) => (value + next[axis]) / 2);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number[]} pixel
 * @param {number} radius
 * @param {string} fill
 * @param {string} stroke
 */
export function dot(context, [x, y], radius, fill, stroke) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: fill, strokeStyle: stroke });
  context.fill();
  context.stroke();
}

/**
 * Draws of z from a landing's Gaussian, at `share` of its σ.
 * @param {CanvasRenderingContext2D} context
 * @param {Picture["theme"]} theme
 * @param {(x: number, y: number) => number[]} toPixel
 * @param {Pick<Landing, "xy" | "covariance">} landing
 */
export function drawsOfZ(context, theme, toPixel, { xy: [x, y], covariance }, share = 1) {
  if (!covariance) return;
  const [long, narrow, angle] = ellipse(...covariance);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  context.lineWidth = 0.5;
  for (const [a, b] of NOISE) {
    const [along, across] = [a * long * share, b * narrow * share];
    const pixel = toPixel(x + along * cos - across * sin, y + along * sin + across * cos);
    dot(context, pixel, 1.7, theme.text, theme.ground);
  }
}

/**
 * A strip has no second axis, so there the input stands at this share of the height.
 * @param {Picture} picture
 * @param {number[]} xy
 */
function pixelOf({ kind, camera, width, height }, [x, y], share = 0.5) {
  const [across, down] = camera.toPixel(x, y);
  const exact = [across, kind === "strip" ? share * height : down];
  const pixel = [clamp(exact[0], EDGE, width - EDGE), clamp(exact[1], EDGE, height - EDGE)];
  return { pixel, isOutside: pixel.some((value, axis) => value !== exact[axis]) };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {HTMLImageElement} image A row of tiles.
 * @param {number} index
 * @param {number} left
 * @param {number} top
 * @param {number} size
 */
function tile(context, image, index, left, top, size) {
  const side = image.naturalWidth / SHEET_COLUMNS;
  context.drawImage(image, index * side, 0, side, image.naturalHeight, left, top, size, size);
}

/**
 * A layer of the scatter: a ring for each stranger, and its image where there is room.
 * One that lies beyond the border stands at it, faded.
 * @param {CanvasRenderingContext2D} context
 * @param {Picture} picture
 */
export function strangers(context, picture) {
  if (!picture.strangers) return;
  const { places, image } = picture.strangers;
  const spots = places.map((xy, i) => pixelOf(picture, xy, 0.05 + 0.85 * ((i * 0.618034) % 1)));
  for (const { pixel, isOutside } of spots) {
    Object.assign(context, { globalAlpha: isOutside ? 0.4 : 1, lineWidth: 1.5 });
    dot(context, pixel, 3.5, picture.theme.ground, picture.theme.text);
  }
  if (!image) return;
  /** @type {number[][]} */
  const taken = [];
  for (const [i, { pixel, isOutside }] of spots.entries()) {
    const [x, y] = pixel;
    if (taken.some(([u, v]) => Math.abs(u - x) < 26 && Math.abs(v - y) < 26)) continue;
    taken.push(pixel);
    Object.assign(context, { globalAlpha: isOutside ? 0.4 : 1, lineWidth: 1 });
    tile(context, image, i, x - 11, y - 11, 22);
    context.strokeRect(x - 11, y - 11, 22, 22);
  }
}

/**
 * The poked input's image and the network's answer. They stand in a corner, to cover no cluster.
 * @param {CanvasRenderingContext2D} context
 * @param {Picture["theme"]} theme
 * @param {number[]} pixel The input's, to which a line leads.
 * @param {HTMLImageElement | null} image
 * @param {string} text
 */
function card(context, theme, [x, y], image, text) {
  context.font = `600 14px ${theme.font}`;
  const [left, top, indent, tall] = image ? [34, 4, 44, 40] : [34, 4, 6, 22];
  const wide = indent + context.measureText(text).width + 6;
  Object.assign(context, { strokeStyle: theme.text, lineWidth: 1 });
  context.setLineDash([1.5, 3]);
  context.beginPath();
  context.moveTo(left + wide / 2, top + tall / 2);
  context.lineTo(x, y);
  context.stroke();
  context.setLineDash([]);
  context.fillStyle = theme.ground;
  context.fillRect(left, top, wide, tall);
  context.strokeRect(left, top, wide, tall);
  if (image) tile(context, image, 0, left + 2, top + 2, 36);
  Object.assign(context, { fillStyle: theme.text, textAlign: "left" });
  context.fillText(text, left + indent, top + tall / 2);
}

/**
 * A layer of the scatter: the poked input. A map has no distances, so in place of a cloud and a
 * trail it gets lines to the input's neighbours.
 * @param {CanvasRenderingContext2D} context
 * @param {Picture} picture
 */
export function poked(context, picture) {
  const { poked: input, kind, pixels, camera, theme, height } = picture;
  if (!input) return;
  const { pixel, isOutside } = pixelOf(picture, input.xy);
  context.beginPath();
  if (kind === "map") {
    for (const i of input.neighbours ?? []) {
      context.moveTo(pixel[0], pixel[1]);
      context.lineTo(pixels[2 * i], pixels[2 * i + 1]);
    }
  } else if (kind === "strip") {
    context.rect(pixel[0], -5, 0, height + 10);
  } else {
    for (const xy of [...input.trail, input.xy]) {
      const [x, y] = pixelOf(picture, xy).pixel;
      context.lineTo(x, y);
    }
  }
  Object.assign(context, { lineWidth: 1.5, lineJoin: "round", globalAlpha: 0.6 });
  context.stroke();
  context.globalAlpha = 1;
  /** @type {(x: number, y: number) => number[]} */
  const inStrip = (x, y) => [camera.toPixel(x, y)[0], pixel[1]];
  if (kind !== "map") drawsOfZ(context, theme, kind === "strip" ? inStrip : camera.toPixel, input);
  card(context, theme, pixel, input.image, input.note + (isOutside ? ", beyond the edge" : ""));
  context.lineWidth = 2;
  dot(context, pixel, 6, theme.text, theme.ground);
}

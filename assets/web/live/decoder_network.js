// The decoder probe's network, which gdvm/probing/decoder.py fits, and the way back from a panel to z.

import { meanOf } from "./class_plane.js";

/** @typedef {{ weight: Float32Array, unit: Float32Array, bias: Float32Array }} Layer */

/**
 * @param {Layer} layer `weight` has a row for each input, in multiples of that input's unit.
 * @param {ArrayLike<number>} inputs
 */
function linear({ weight, unit, bias }, inputs) {
  const outputs = bias.slice();
  for (let row = 0; row < inputs.length; row++) {
    const factor = inputs[row] * unit[row];
    if (factor === 0) continue;
    const start = row * outputs.length;
    for (let j = 0; j < outputs.length; j++) outputs[j] += factor * weight[start + j];
  }
  return outputs;
}

/**
 * The image that the probe makes of z: channel after channel, with pixels from 0 to 1.
 * @param {Record<string, Float32Array>} arrays
 * @param {ArrayLike<number>} z
 */
export function decode(arrays, z) {
  const [first, second, last] = [0, 1, 2].map((n) => ({
    weight: arrays[`weight${n}`],
    unit: arrays[`unit${n}`],
    bias: arrays[`bias${n}`],
  }));
  const relu = (/** @type {number} */ value) => Math.max(0, value);
  const hidden = linear(second, linear(first, z).map(relu)).map(relu);
  return linear(last, hidden).map((logit) => 1 / (1 + Math.exp(-logit)));
}

/**
 * The flat map from a panel's (x, y) to z that fits these pairs best. For the points of a PCA, that
 * is the principal plane through their centre. For three pairs, it is the plane through their z.
 * @param {ArrayLike<number>[]} places
 * @param {ArrayLike<number>[]} latents
 * @returns {(x: number, y: number) => number[]}
 */
export function liftThrough(places, latents) {
  const [[x0, y0], centre] = [meanOf(places), meanOf(latents)];
  const [withX, withY] = [centre.map(() => 0), centre.map(() => 0)];
  let [xx, xy, yy] = [0, 0, 0];
  for (const [i, latent] of latents.entries()) {
    const [x, y] = [places[i][0] - x0, places[i][1] - y0];
    [xx, xy, yy] = [xx + x * x, xy + x * y, yy + y * y];
    for (let j = 0; j < centre.length; j++) {
      withX[j] += x * (latent[j] - centre[j]);
      withY[j] += y * (latent[j] - centre[j]);
    }
  }
  const ridge = 1e-6 * (xx + yy) + 1e-20; // The places may lie on a line, or coincide.
  [xx, yy] = [xx + ridge, yy + ridge];
  const determinant = xx * yy - xy * xy;
  return (x, y) => {
    const alongX = (yy * (x - x0) - xy * (y - y0)) / determinant;
    const alongY = (xx * (y - y0) - xy * (x - x0)) / determinant;
    return centre.map((value, j) => value + alongX * withX[j] + alongY * withY[j]);
  };
}

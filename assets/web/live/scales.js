// The vertical scales of the Lab's curves, by the names that gdvm/spec/metrics.py gives them.

import { roundUp, short } from "../core/numbers.js";

/**
 * @typedef {object} Scale
 * @property {(values: number[], least: number) => number[]} range The axis' ends, after `warp`.
 * @property {(value: number) => number} warp From a metric's value to its place on the axis.
 * @property {(place: number) => string} spell The label of a tick.
 */

/** @param {number} value */
const power = (value) => Math.log10(Math.max(value, 1e-3));

/** @type {Omit<Scale, "range">} */
const linear = { warp: (value) => value, spell: (place) => short(place) };

/** @type {Record<string, Scale>} */
export const SCALES = {
  positive: {
    ...linear,
    range: (values, least) => [0, roundUp(Math.max(least, ...values), [1, 1.5, 2, 3, 5, 10])],
  },
  share: { ...linear, range: () => [0, 1], spell: (place) => `${Math.round(100 * place)}%` },
  silhouette: {
    ...linear,
    range: (values) => [Math.min(-0.2, ...values), Math.max(...values) > 0.6 ? 1 : 0.6],
  },
  // For a figure of someone's own loop, which may have any sign and size.
  free: {
    ...linear,
    range: (values) => {
      const [low, high] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 1];
      const room = 0.1 * (high - low > 0.02 * Math.abs(high) ? high - low : Math.abs(high) || 1);
      return [low - room, high + room];
    },
  },
  log: {
    warp: power,
    range: (values) => [
      Math.floor(Math.min(-1, ...values.map(power))),
      Math.ceil(Math.max(1, ...values.map(power))),
    ],
    spell: (place) => (Number.isInteger(place) ? short(10 ** place) : ""),
  },
};

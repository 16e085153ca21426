// Colours for the points by their error, confidence or σ, in place of their class's.

import { clamp, short } from "./numbers.js";
import { group } from "./samples.js";

/**
 * @typedef {object} Drawn One arm at one frame. gdvm/views/points.py gives the levels' units.
 * @property {ArrayLike<number>} predicted
 * @property {number[]} [confidence]
 * @property {number[]} [sigma]
 *
 * @typedef {object} Known What a tint needs of the held-out points.
 * @property {number[]} order
 * @property {string} grey
 * @property {string} confidenceName
 * @property {(index: number) => boolean} isScored A zero-shot run's seen classes are not.
 * @property {(index: number, predicted: ArrayLike<number>) => boolean} isRight
 *
 * @typedef {object} Tint It stands in for the points' own groups while they are painted.
 * @property {ReturnType<typeof group>[]} groups
 * @property {number[]} groupOf
 * @property {number[]} order The points to notice come last, and so lie on top.
 * @property {(index: number) => string} colour
 * @property {string[]} legend The words before and after the swatches.
 */

export const TINTS = { class: "class", error: "error", confidence: "confidence", sigma: "σ" };

const RAMP = ["#3f51c9", "#6a3fbf", "#9932a8", "#c23f85", "#e05f64", "#f58a44", "#fbb92b"].map(
  (colour) => group("", colour, 0),
);
const WRONG = group("wrong", "#e03131", 1);
const LEAST_SPAN = 4; // Levels. A narrower range would blow rounding up into a pattern.

/**
 * The two levels between which nearly all points lie.
 * @param {number[]} levels
 */
function range(levels) {
  const sorted = levels.toSorted((a, b) => a - b);
  const strays = Math.floor(sorted.length / 50);
  const [low, high] = [sorted[strays], sorted[sorted.length - 1 - strays]];
  const margin = Math.max(0, LEAST_SPAN - (high - low)) / 2;
  return [low - margin, high + margin];
}

/**
 * @param {number[]} levels
 * @param {number[]} ends The levels of the ramp's first and last colour.
 */
function ramped(levels, [first, last]) {
  const top = RAMP.length - 1;
  return levels.map((level) => clamp(Math.round((top * (level - first)) / (last - first)), 0, top));
}

/**
 * @param {string} name
 * @param {Drawn} drawn
 * @param {Known} samples
 * @returns {Pick<Tint, "groups" | "groupOf" | "legend">}
 */
function sort(name, { predicted, confidence, sigma }, samples) {
  const grey = group("", samples.grey);
  if (name === "error") {
    const isWrong = (/** @type {number} */ i) =>
      samples.isScored(i) && !samples.isRight(i, predicted);
    const groupOf = samples.order.map((_, i) => (isWrong(i) ? 1 : 0));
    const scored = samples.order.filter((i) => samples.isScored(i)).length;
    const wrong = groupOf.filter(Boolean).length;
    const legend = [`${scored - wrong} right`, `${wrong} wrong`];
    return { groups: [grey, WRONG], groupOf, legend };
  }
  if (name === "confidence" && confidence) {
    // One scale for all panels, so that their colours can be compared.
    const legend = [`${samples.confidenceName} 1`, "0.4 or less"];
    return { groups: RAMP, groupOf: ramped(confidence, [20, 8]), legend };
  }
  if (name === "sigma" && sigma) {
    const ends = range(sigma);
    const [low, high] = ends.map((level) => short(Math.exp(level / 10), 2));
    return { groups: RAMP, groupOf: ramped(sigma, ends), legend: [`σ ${low}`, high] };
  }
  const why = name === "sigma" ? "no σ: this network adds no noise" : "no class scores";
  return { groups: [grey], groupOf: samples.order.map(() => 0), legend: ["", why] };
}

/**
 * @param {string} name One of `TINTS` other than "class".
 * @param {Drawn} drawn
 * @param {Known} samples
 * @returns {Tint}
 */
export function tintBy(name, drawn, samples) {
  const { groups, groupOf, legend } = sort(name, drawn, samples);
  const order = [...groupOf.keys()].sort((a, b) => groupOf[a] - groupOf[b]);
  return { groups, groupOf, legend, order, colour: (index) => groups[groupOf[index]].colour };
}

/**
 * A layer of the scatter: what the tint's colours mean, in the lower right corner.
 * @param {CanvasRenderingContext2D} context
 * @param {{ tint?: Tint, theme: Record<string, string>, width: number, height: number }} picture
 */
export function tintLegend(context, { tint, theme, width, height }) {
  if (!tint) return;
  const [before, after] = tint.legend.map((text) => context.measureText(text).width + 5);
  const swatches = 11 * tint.groups.length;
  const [left, y] = [width - before - swatches - after - 8, height - 28];
  Object.assign(context, { fillStyle: theme.ground, globalAlpha: 0.85 });
  context.fillRect(left - 4, y - 9, before + swatches + after + 8, 18);
  Object.assign(context, { fillStyle: theme.text, globalAlpha: 1, textAlign: "left" });
  context.fillText(tint.legend[0], left, y);
  context.fillText(tint.legend[1], left + before + swatches + 5, y);
  for (const [k, { colour }] of tint.groups.entries()) {
    context.fillStyle = colour;
    context.fillRect(left + before + 11 * k, y - 5, 11, 10);
  }
}

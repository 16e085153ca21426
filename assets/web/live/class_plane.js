// The plane through three classes' means, found within the span of all the classes' means.
// gdvm/views/class_planes.py gives each frame's points, covariances and head in that span.

import { fromShorts } from "../core/arrays.js";

/** @import { Shorts } from "../core/arrays.js" */

/**
 * @typedef {object} Offer What holds for every frame of a run.
 * @property {number[]} classes Those that a plane can pass through.
 * @property {number[][]} lookalikes For each pair of them, how often their inputs are neighbours.
 * @property {number[]} withEllipse The points whose covariances a frame holds.
 *
 * @typedef {object} InSpan One arm at one frame.
 * @property {Shorts | Float32Array} span The coordinates of the offered classes' points.
 * @property {Shorts | Float32Array} [spanFactors] Each covariance L·Lᵀ as L's lower triangle.
 * @property {Shorts | Float32Array} [spanHead] Each class's weights, then its bias.
 *
 * @typedef {object} Plane
 * @property {number[][]} axes Two orthonormal vectors of the span.
 * @property {number} meansSpan 2, or 1 if the means lie on a line, or 0 if they coincide.
 * @property {Float32Array} xy NaN for the points of other classes.
 * @property {number[]} reach How far the points lie from the origin, along each axis.
 * @property {Float32Array | null} covariance NaN for the points that have no ellipse.
 * @property {number[]} withEllipse
 * @property {Float32Array | null} head Each class's score on the plane: (wx, wy, bias).
 */

/** Means closer than this share of the points' distance from the origin count as one. */
const COINCIDE = 1e-4;

/** @param {ArrayLike<number>} a @param {number[]} b */
const dot = (a, b) => b.reduce((sum, value, j) => sum + a[j] * value, 0);

/** @param {number[]} vector @param {number[][]} axes Orthonormal. */
function outside(vector, axes) {
  const along = axes.map((axis) => dot(vector, axis));
  return vector.map((value, j) => axes.reduce((rest, axis, n) => rest - along[n] * axis[j], value));
}

/**
 * The first mean lies to the left of the second, and the third above them. The axes therefore
 * follow the means, and cannot flip or spin on their own. Where the means give no direction, one
 * of the span's own axes stands in.
 * @param {number[][]} means
 * @param {number} tolerance The length below which a difference of means is only rounding.
 */
function axesThrough([first, second, third], tolerance) {
  /** @type {number[][]} */
  const axes = [];
  const add = (/** @type {number[]} */ direction, /** @type {number} */ least) => {
    const rest = outside(direction, axes);
    const length = Math.hypot(...rest);
    if (axes.length < 2 && length > least) axes.push(rest.map((value) => value / length));
  };
  for (const mean of [second, third]) {
    const fromFirst = mean.map((value, j) => value - first[j]);
    add(fromFirst, tolerance);
  }
  const meansSpan = axes.length;
  for (const axis of first.keys()) {
    const unit = first.map((_, j) => (j === axis ? 1 : 0));
    add(unit, 0.5);
  }
  return { axes, meansSpan };
}

/**
 * The entries xx, xy and yy of a covariance in the plane.
 * @param {ArrayLike<number>} factor The lower triangle of L, where the covariance is L·Lᵀ.
 * @param {number[][]} axes
 */
function covarianceIn(factor, axes) {
  const [across, up] = axes.map((axis) =>
    axis.map((_, column) => {
      let sum = 0;
      for (let row = column; row < axis.length; row++) {
        sum += axis[row] * factor[(row * (row + 1)) / 2 + column];
      }
      return sum;
    }),
  );
  return /** @type {[number, number, number]} */ ([
    dot(across, across),
    dot(across, up),
    dot(up, up),
  ]);
}

/** @param {Shorts | Float32Array} sent @param {number} width */
function rowsOf(sent, width) {
  const values = fromShorts(sent);
  const row = (/** @type {number} */ n) => values.subarray(n * width, (n + 1) * width);
  return Array.from({ length: values.length / width }, (_, n) => row(n));
}

/** @param {ArrayLike<number>[]} rows */
export function meanOf(rows) {
  return Array.from(rows[0], (_, j) => rows.reduce((sum, row) => sum + row[j], 0) / rows.length);
}

/**
 * The origin of the plane is the place nearest to the latent space's, so the prior stays centred.
 * @param {number[]} chosen Three of the offered classes.
 * @param {InSpan} arm
 * @param {Offer} offer
 * @param {number[]} labels Every point's class.
 * @returns {Plane}
 */
export function planeThrough(chosen, arm, offer, labels) {
  const offered = [...labels.keys()].filter((i) => offer.classes.includes(labels[i]));
  const span = fromShorts(arm.span);
  const rank = span.length / offered.length;
  const points = rowsOf(span, rank)
    .map((row, n) => ({ row, index: offered[n] }))
    .filter(({ index }) => chosen.includes(labels[index]));
  const means = chosen.map((label) =>
    meanOf(points.filter(({ index }) => labels[index] === label).map(({ row }) => row)),
  );
  const largest = span.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const { axes, meansSpan } = axesThrough(means, COINCIDE * largest);

  const xy = new Float32Array(2 * labels.length).fill(Number.NaN);
  const reach = [0, 0];
  for (const { row, index } of points) {
    for (const [n, axis] of axes.entries()) {
      xy[2 * index + n] = dot(row, axis);
      reach[n] = Math.max(reach[n], Math.abs(xy[2 * index + n]));
    }
  }

  const withEllipse = offer.withEllipse.filter((i) => chosen.includes(labels[i]));
  let covariance = null;
  if (arm.spanFactors) {
    const factors = rowsOf(arm.spanFactors, (rank * (rank + 1)) / 2);
    covariance = new Float32Array(3 * labels.length).fill(Number.NaN);
    for (const i of withEllipse) {
      covariance.set(covarianceIn(factors[offer.withEllipse.indexOf(i)], axes), 3 * i);
    }
  }

  // The plane passes through the means and not through the origin, which shifts each bias.
  const shift = outside(means[0], axes);
  const scores = (arm.spanHead ? rowsOf(arm.spanHead, rank + 1) : []).flatMap((row) => [
    ...axes.map((axis) => dot(row, axis)),
    row[rank] + dot(row, shift),
  ]);
  const head = scores.length ? Float32Array.from(scores) : null;
  return { axes, meansSpan, xy, reach, covariance, withEllipse, head };
}

/**
 * A new input's place and covariance in a plane.
 * @param {{ span: number[], spanFactor?: number[] }} landing gdvm/export/landings.py makes it.
 * @param {number[][]} axes
 */
export function landingIn({ span, spanFactor }, axes) {
  const xy = axes.map((axis) => dot(span, axis));
  return { xy, covariance: spanFactor && covarianceIn(spanFactor, axes) };
}

/**
 * Vectors of the span as x and y in a plane.
 * @param {Float32Array} span
 * @param {number[][]} axes
 */
export function inPlane(span, axes) {
  const pairs = rowsOf(span, axes[0].length).flatMap((row) => axes.map((axis) => dot(row, axis)));
  return Float32Array.from(pairs);
}

/**
 * The three classes with the most confusions among them. A tie goes to the first.
 * @param {number[]} classes
 * @param {number[][]} counts For each pair of `classes`, either way round.
 */
export function mostConfused(classes, counts) {
  let [best, most] = [[0, 1, 2], -1];
  for (let a = 0; a < classes.length; a++) {
    for (let b = a + 1; b < classes.length; b++) {
      for (let c = b + 1; c < classes.length; c++) {
        const total = counts[a][b] + counts[a][c] + counts[b][c];
        if (total > most) [best, most] = [[a, b, c], total];
      }
    }
  }
  return best.map((n) => classes[n]);
}

/**
 * How often any arm takes one of `classes` for another, either way round.
 * @param {number[]} classes
 * @param {number[]} labels
 * @param {ArrayLike<number>[]} predictions One list for each arm.
 */
export function confusionCounts(classes, labels, predictions) {
  const counts = classes.map(() => classes.map(() => 0));
  for (const predicted of predictions) {
    for (const [i, label] of labels.entries()) {
      const [truth, answer] = [classes.indexOf(label), classes.indexOf(predicted[i])];
      if (truth < 0 || answer < 0 || truth === answer) continue;
      counts[truth][answer]++;
      counts[answer][truth]++;
    }
  }
  return counts;
}

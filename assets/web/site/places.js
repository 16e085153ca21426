// Which recording a page shows for the settings that are asked for. Not every mixture of them exists.

/** @import { Control, Offer, Place } from "./course.js" */

/** @param {Control} control @param {string} one @param {string} other */
function distance({ slider }, one, other) {
  if (!slider) return Number(one !== other);
  const [a, b] = [Number(one), Number(other)];
  return a === b ? 0 : Math.abs(a - b) / (Math.abs(a) + Math.abs(b));
}

/**
 * The wanted place with another dimension. A wanted β is carried along, so that β ÷ d stays.
 * @param {Offer} offer
 * @param {Place} wanted
 * @param {string} dimension
 * @returns {Place}
 */
export function atDimension({ controls, choices }, wanted, dimension) {
  const place = { ...wanted, latent_dim: dimension };
  if (!wanted.beta || !controls.some(({ movesBeta }) => movesBeta)) return place;
  const before = Number(wanted.latent_dim ?? choices[0].place.latent_dim);
  return { ...place, beta: String(Number(wanted.beta) * (Number(dimension) / before)) };
}

/**
 * Each control in turn takes the nearest value that was recorded with those before it. β comes last.
 * @param {Offer} offer
 * @param {Place} asked A control that it lacks takes its usual value.
 */
export function settle(offer, asked) {
  const { controls, choices } = offer;
  let wanted = asked;
  /** @type {Record<string, string[]>} The values that each control can be moved to. */
  const open = {};
  /** @type {Place} The controls that a link to this choice has to name. */
  const moved = {};
  /** @type {Control[]} Those whose wanted value was not recorded. */
  const missed = [];
  let left = choices;
  for (const control of controls.toSorted((a, b) => +(a.name === "beta") - +(b.name === "beta"))) {
    const { name, options } = control;
    const usual = left[0].place[name];
    const far = (/** @type {string} */ value) => distance(control, value, wanted[name] ?? usual);
    open[name] = options.map(([v]) => v).filter((v) => left.some(({ place }) => place[name] === v));
    const value = open[name].reduce((best, v) => (far(v) < far(best) ? v : best), usual);
    if (far(value) !== 0) missed.push(control);
    if (value !== usual) moved[name] = value;
    if (name === "latent_dim") wanted = atDimension(offer, wanted, value);
    left = left.filter(({ place }) => place[name] === value);
  }
  return { choice: left[0], open, moved, missed };
}

// The networks' answers to a tested input, in words.

import { short } from "../core/numbers.js";

/** @typedef {import("../core/landings.js").Landing} Landing */

const LONGEST_NOTE = 28; // Characters. An untrained network predicts half of all labels.

/**
 * A zero-shot network's scores are cosines, and the others' are probabilities.
 * @param {number} score
 * @param {string} task
 */
function spell(score, task) {
  return task === "zeroshot" ? `cos ${short(score, 2)}` : `${Math.round(100 * score)}%`;
}

/**
 * What stands beside the input's image in a panel.
 * @param {Landing} landing
 * @param {string} task
 */
export function note({ label, ranked }, task) {
  const name = label.length > LONGEST_NOTE ? `${label.slice(0, LONGEST_NOTE - 1)}…` : label;
  return task === "multilabel" ? name : `${name} (${spell(ranked[0][1], task)})`;
}

/**
 * The likeliest classes, less those that are out of the question.
 * @param {Landing} landing
 * @param {string} task
 */
export function answerInWords({ ranked, sigma }, task) {
  const likely = ranked.filter(([, score], k) => k === 0 || score >= 0.005);
  const classes = likely.map(([name, score]) => `${name} (${spell(score, task)})`).join(", ");
  return sigma === undefined ? classes : `${classes} · σ ${short(sigma, 2)}`;
}

// The networks' answers to a poked input and to strangers, in words.

import { short } from "../core/numbers.js";

/**
 * @typedef {import("../core/landings.js").Landing} Landing
 * @typedef {{ landings: Landing[], confidence: number[], sigma: number[] | null }} Visit
 *   Each mean is a pair: that of the strangers, then that of held-out examples.
 */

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

/**
 * @param {Visit} visit
 * @param {string} task
 */
export function visitInWords({ confidence, sigma }, task) {
  const [strange, usual] = confidence.map((mean) => spell(mean, task));
  const width = sigma ? ` · σ ${short(sigma[0], 2)} (${short(sigma[1], 2)})` : "";
  return `${task === "zeroshot" ? "" : "confidence "}${strange} (${usual})${width}`;
}

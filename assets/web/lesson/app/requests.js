// Asking gdvm/server/lesson_routes.py.

import { ask, POST } from "../../core/network.js";

/** @import { Settings } from "../../work/entries.js" */
/** @import { Desk, ExperimentBlock } from "../types.js" */

/** @typedef {{ api: string, data: { viewer: string, projector: boolean }, send: (name: string, value: unknown) => void }} App */

/** The server's answer. A refusal is thrown. @param {string} address @param {object} [order] */
export async function request(address, order) {
  const answer = await ask(address, order && { ...POST, body: JSON.stringify(order) });
  if (answer.error) throw new Error(answer.error);
  return answer;
}

/** What every order of an experiment names. @param {ExperimentBlock} block @param {Desk} desk @param {App} app */
export function orderOf(block, { lesson, step }, app) {
  return { lesson: lesson.name, step: step.key, seed: block.seed, viewer: app.data.viewer };
}

/**
 * Where the controls begin: where the link has them, or else where the student left them.
 * @param {Desk} desk @param {string[]} names
 * @returns {Settings}
 */
export function openingPlace({ lesson, step, sheet, linked }, names) {
  const inLink = Object.entries(linked).filter(([name]) => names.includes(name));
  return inLink.length ? Object.fromEntries(inLink) : sheet.controls(lesson.name, step.key);
}

// The entries of a student's log. gdvm/lessons/entries.py declares the same, and describes each field.

/**
 * @typedef {{ id: string, time: number }} Stamp
 * @typedef {{ lesson: string, step: string }} InStep
 * @typedef {Record<string, any>} Settings
 *
 * @typedef {object} Asked A question as the student sees it. Python's `entries.asked` makes it.
 * @property {string} lesson
 * @property {string} step
 * @property {number} number
 * @property {string} question
 * @property {string} words
 * @property {string[]} options
 * @property {number | null} seed
 * @property {boolean} [numeric]
 *
 * @typedef {object} Result A finished run. Python's `attempts.result` makes it.
 * @property {string} lesson
 * @property {string} step
 * @property {number} number
 * @property {Settings} settings
 * @property {string[]} controls
 * @property {Record<string, number>} values
 * @property {Record<string, number>} results
 * @property {string} run
 * @property {boolean} is_recording
 * @property {number[][] | null} clouds
 * @property {string} link
 *
 * @typedef {Stamp & { kind: "begun" }} Begun
 * @typedef {Stamp & { kind: "name", name: string }} Name
 * @typedef {Stamp & { kind: "joined", cohort: string }} Joined
 * @typedef {Stamp & Asked & { kind: "answer", answer: string, after: string[], run?: string, values?: Record<string, number> }} Answer
 * @typedef {Stamp & { kind: "shown", lesson: string, answer: string, right: string, vote: boolean }} Shown
 * @typedef {Stamp & Result & { kind: "run" }} Run
 * @typedef {Stamp & InStep & { kind: "controls", settings: Settings }} Controls
 * @typedef {Stamp & InStep & { kind: "reached" | "explained" }} Progress
 * @typedef {Stamp & { kind: "erased", lesson: string, entries: string[] }} Erased
 * @typedef {Begun | Name | Joined | Answer | Shown | Run | Controls | Progress | Erased} Entry
 */

const isText = (/** @type {unknown} */ value) => typeof value === "string";
const areTexts = (/** @type {unknown} */ value) => Array.isArray(value) && value.every(isText);
const isObject = (/** @type {unknown} */ value) => typeof value === "object" && value !== null;

/** @type {Record<string, Record<string, (value: unknown) => boolean>>} */
const FIELDS = {
  name: { name: isText },
  answer: { question: isText, words: isText, options: areTexts, answer: isText, after: areTexts },
  shown: { answer: isText, right: isText },
  run: { settings: isObject, values: isObject, results: isObject, run: isText, link: isText },
  controls: { settings: isObject },
  erased: { entries: areTexts },
};

/** Whether stored JSON has the fields that a worksheet reads. @param {any} entry */
export function isEntry(entry) {
  if (!isText(entry?.id) || !isText(entry.kind) || !Number.isInteger(entry.time)) return false;
  return Object.entries(FIELDS[entry.kind] ?? {}).every(([name, isValid]) => isValid(entry[name]));
}

export function randomId() {
  const bytes = [...crypto.getRandomValues(new Uint8Array(8))];
  return bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Each entry of the logs once, the oldest first. @param {Entry[][]} logs */
export function union(...logs) {
  const byId = new Map(logs.flat().map((entry) => [entry.id, entry]));
  return [...byId.values()].sort((a, b) => a.time - b.time || (a.id < b.id ? -1 : 1));
}

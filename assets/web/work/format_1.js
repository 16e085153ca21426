// Migrate the answers that a site kept in format 1, which had keys in place of words.

/** @import { Asked, Entry } from "./entries.js" */

/**
 * What format 1's keys stood for, by each lesson's key. See `for_site` in gdvm/lessons/first_keys.py.
 * @typedef {object} LessonKeys
 * @property {string} name
 * @property {Record<string, { step: string, number: number }>} steps
 * @property {Record<string, { asked: Asked, options: Record<string, string> }>} questions
 *
 * @typedef {Record<string, LessonKeys>} FirstKeys
 */

/** @param {LessonKeys} keys @param {any} work */
function* ofLesson({ name: lesson, steps, questions }, work) {
  for (const [key, stored] of Object.entries(work.answers)) {
    const unknown = { lesson, step: "", number: 0, question: key, words: "", options: [] };
    const { asked, options } = questions[key] ?? { asked: { ...unknown, seed: null }, options: {} };
    const answer = (asked.options.length && options[stored]) || String(stored);
    const reworded = answer === stored ? {} : { first_wording: stored };
    yield { ...asked, ...reworded, kind: "answer", answer, after: [] };
  }
  for (const [key, { tried, explained, run, clouds }] of Object.entries(work.steps)) {
    const { step, number } = steps[key] ?? { step: key, number: 0 };
    const blank = { kind: "run", lesson, step, number, settings: {}, values: {}, results: {} };
    const recordings = tried.length || !run ? tried : [""];
    // Only the last run's results were stored. The others are known by their recording's key.
    for (const [index, recording] of recordings.entries()) {
      const last = index === recordings.length - 1 ? run : {};
      const controls = Object.keys(last?.settings ?? {});
      const source = { run: recording, is_recording: true, link: "", clouds: clouds ?? null };
      yield { ...blank, ...last, ...source, controls };
    }
    if (explained) yield { kind: "explained", lesson, step };
  }
}

/**
 * The ids are the same each time, so migrating twice adds nothing. Time 0 and the next few mean
 * that the time is not known.
 * @param {any} sheet @param {FirstKeys} firstKeys @returns {Entry[]}
 */
export function fromFormat1(sheet, firstKeys) {
  if (sheet.format !== 1 || !/^[0-9a-f]{16}$/.test(sheet.id)) throw new Error("not format 1");
  /** @type {any[]} */
  const entries = [{ kind: "begun", id: sheet.id, time: 0 }];
  const add = (/** @type {object} */ content) =>
    entries.push({ ...content, id: `${sheet.id}-${entries.length}`, time: entries.length });
  add({ kind: "name", name: String(sheet.name) });
  for (const [key, work] of Object.entries(sheet.lessons)) {
    for (const content of ofLesson(
      firstKeys[key] ?? { name: key, steps: {}, questions: {} },
      work,
    )) {
      add(content);
    }
  }
  // A prediction was final once its step was explained.
  const explained = entries.filter(({ kind }) => kind === "explained");
  for (const { id, kind, lesson, step, options } of [...entries]) {
    const isExplained = explained.some((entry) => entry.lesson === lesson && entry.step === step);
    if (kind === "answer" && options.length && isExplained) {
      add({ kind: "shown", lesson, answer: id, right: "", vote: false });
    }
  }
  return entries;
}

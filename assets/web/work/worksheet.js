// A student's work: a log that is only ever added to, and the present state that follows from it.
// gdvm/lessons/work.py reads a log by the same rules for the gradebook.

import { isEntry, randomId, union } from "./entries.js";

/** @import { Answer, Asked, Entry, Result, Run, Settings, Shown } from "./entries.js" */
/** @import { Store } from "./stores.js" */

const HAND_IN_FORMAT = 2; // That of gdvm/lessons/record.py.
const NOT_A_HAND_IN =
  "That is not a hand-in. Choose the file whose name ends in gdvm-lessons.html.";
const DAMAGED = "That hand-in is damaged. Choose another copy of it.";
const OTHER_VERSION =
  "Another version of GDVM Lab made that file, so it cannot be opened here. " +
  "Do the remaining lessons here under the same name, and send your teacher both files.";

const spelled = (/** @type {Settings} */ settings) =>
  JSON.stringify(Object.entries(settings).sort(([a], [b]) => (a < b ? -1 : 1)));
const runKey = (/** @type {Result} */ run) => `${run.run} ${spelled(run.settings)}`;

export class Worksheet {
  /** @param {Store} store */
  constructor(store) {
    this.store = store;
    /** @type {Entry[]} The oldest comes first. */
    this.entries = [];
    /** @type {Entry[]} Those that have not been erased. */
    this.standing = [];
    /** It is called when entries have come or gone to the store, or the vote has changed. */
    this.onchange = () => {};
  }

  /** @param {Store} store */
  static async open(store) {
    const sheet = new Worksheet(store);
    await sheet.refresh();
    // The server begins its worksheets itself, since it deals the seeds.
    if (!sheet.id && !store.isRemote) await sheet.add({ kind: "begun" });
    return sheet;
  }

  /** Catch up with other tabs and the class's vote. Call it every few seconds. */
  async refresh() {
    const state = () => JSON.stringify([this.entries.length, this.problem, this.store.vote]);
    const before = state();
    this.take(await this.store.load());
    if (state() !== before) this.onchange();
  }

  /** @param {Entry[]} entries */
  take(entries) {
    this.entries = union(entries, this.entries);
    const erased = new Set(this.entries.flatMap((e) => (e.kind === "erased" ? e.entries : [])));
    for (const entry of this.entries) {
      if (entry.kind !== "shown" || !entry.vote) continue;
      erased.delete(entry.id); // A revealed vote cannot be erased.
      erased.delete(entry.answer);
    }
    this.standing = this.entries.filter(({ id, kind }) => kind !== "erased" && !erased.has(id));
  }

  /** Add entries, such as a hand-in's. They count at once, before they are stored. @param {Entry[]} entries */
  async merge(entries) {
    const known = new Set(this.entries.map(({ id }) => id));
    const added = entries.filter(({ id }) => !known.has(id));
    this.take(added);
    await this.store.append(added);
    this.onchange();
  }

  /** A new entry comes last even if this device's clock is behind. @param {object} content */
  add(content, id = randomId()) {
    const time = Math.max(Date.now(), (this.entries.at(-1)?.time ?? 0) + 1);
    return this.merge([/** @type {Entry} */ ({ ...content, id, time })]);
  }

  /**
   * @template {Entry["kind"]} K
   * @param {K} kind
   * @param {Record<string, string>} [where] Fields that the entries must have.
   * @returns {(Entry & { kind: K })[]}
   */
  all(kind, where = {}) {
    const wanted = Object.entries({ kind, ...where });
    const matches = (/** @type {any} */ entry) => wanted.every(([name, is]) => entry[name] === is);
    return /** @type {any} */ (this.standing.filter(matches));
  }

  /** Why the work is not being kept, or what has become of earlier work. */
  get problem() {
    return this.store.problem;
  }

  /** It decides the student's own seed, and tells namesakes apart. */
  get id() {
    return this.all("begun")[0]?.id ?? "";
  }

  get name() {
    return this.all("name").at(-1)?.name ?? "";
  }

  /** @param {string} name */
  sign(name) {
    if (name !== this.name) this.add({ kind: "name", name });
  }

  /** The names of the lessons in which something was answered or tried. */
  get lessons() {
    return [...new Set([...this.all("answer"), ...this.all("run")].map(({ lesson }) => lesson))];
  }

  /** The entry that made a question's answer final. @param {{ lesson: string, question: string }} asked @returns {Shown | undefined} */
  shown({ lesson, question }) {
    const ids = new Set(this.all("answer", { lesson, question }).map(({ id }) => id));
    return this.all("shown", { lesson }).find(({ answer }) => ids.has(answer));
  }

  /**
   * The answer that counts, and then those of other tabs that it did not replace. Each has the
   * words that it answered, which need not be the present ones.
   * @param {{ lesson: string, question: string }} asked
   * @returns {Answer[]}
   */
  answers({ lesson, question }) {
    const given = this.all("answer", { lesson, question });
    const replaced = new Set(given.flatMap(({ after }) => after));
    const finalId = this.shown({ lesson, question })?.answer;
    const others = given.filter(({ id }) => !replaced.has(id) && id !== finalId).reverse();
    return [...given.filter(({ id }) => id === finalId), ...others];
  }

  /** The text or option that counts. An option that is no longer offered is none. @param {Asked} asked */
  answer(asked) {
    const answer = this.answers(asked)[0]?.answer ?? "";
    return !asked.options.length || asked.options.includes(answer) ? answer : "";
  }

  /** A sentence for a student whose answer was given to other words, or else "". @param {Asked} asked */
  sinceEdited(asked) {
    const [given] = this.answers(asked);
    if (!given?.answer || !given.words) return "";
    if (!this.answer(asked)) {
      const stands = this.shown(asked) ? " Your choice stands." : "";
      return `You chose “${given.answer}”, an option that has since been changed.${stands}`;
    }
    return given.words === asked.words ? "" : `When you answered, this read: “${given.words}”`;
  }

  /** The answers that the lesson's present questions do not show. @param {string} lesson @param {Asked[]} present */
  earlierAnswers(lesson, present) {
    const onScreen = new Set(
      present.filter((asked) => this.answer(asked)).map((asked) => this.answers(asked)[0].id),
    );
    const questions = new Set(this.all("answer", { lesson }).map(({ question }) => question));
    return [...questions]
      .flatMap((question) => this.answers({ lesson, question }))
      .filter(({ id, answer }) => answer.trim() && !onScreen.has(id));
  }

  /** Choose an option. Written answers go through a `Draft`. @param {Asked} asked @param {string} answer */
  choose(asked, answer) {
    if (this.shown(asked) || this.answer(asked) === answer) return;
    const after = this.answers(asked).map(({ id }) => id);
    this.add({ ...asked, kind: "answer", answer, after });
  }

  /** @param {Asked} asked @param {string} answer @param {Result | null} run The one that it was worked out from. */
  giveNumber(asked, answer, run) {
    const given = this.answers(asked);
    const ofRun = run ? { run: run.run, values: run.values } : {};
    const isSame =
      given[0]?.answer === answer &&
      JSON.stringify(given[0].values) === JSON.stringify(ofRun.values);
    if (this.shown(asked) || (isSame && given[0].words === asked.words)) return;
    this.add({ ...asked, ...ofRun, kind: "answer", answer, after: given.map(({ id }) => id) });
  }

  /** Make the answer final. @param {Asked} asked @param {string} right Empty where it is withheld. */
  show(asked, right) {
    if (this.shown(asked) || !this.answer(asked)) return;
    const answer = this.answers(asked)[0].id;
    this.add({ kind: "shown", lesson: asked.lesson, answer, right, vote: false });
  }

  /**
   * One run for each of the settings tried, with all that was ever measured of it. The one that
   * was shown last comes last.
   * @param {string} lesson @param {string} step @returns {Run[]}
   */
  runs(lesson, step) {
    /** @type {Map<string, Run>} */
    const byKey = new Map();
    for (const run of this.all("run", { lesson, step })) {
      const earlier = byKey.get(runKey(run));
      const values = { ...earlier?.values, ...run.values };
      byKey.delete(runKey(run));
      byKey.set(runKey(run), { ...run, values, results: { ...earlier?.results, ...run.results } });
    }
    return [...byKey.values()];
  }

  /** A run has hundreds of values, so going back to one does not log them again. @param {Result} result */
  addRun(result) {
    const runs = this.runs(result.lesson, result.step);
    const known = runs.find((run) => runKey(run) === runKey(result));
    const changed = Object.entries(result.values).filter(
      ([name, is]) => known?.values[name] !== is,
    );
    const isSame = !changed.length && String(known?.clouds) === String(result.clouds);
    if (known && known === runs.at(-1) && isSame) return;
    this.add({ ...result, kind: "run", values: Object.fromEntries(changed) });
  }

  /** Where the student left the controls. @param {string} lesson @param {string} step @returns {Settings} */
  controls(lesson, step) {
    return this.all("controls", { lesson, step }).at(-1)?.settings ?? {};
  }

  /** @param {string} lesson @param {string} step @param {Settings} settings */
  keepControls(lesson, step, settings) {
    if (spelled(settings) === spelled(this.controls(lesson, step))) return;
    this.add({ kind: "controls", lesson, step, settings });
  }

  /** @param {"reached" | "explained"} kind @param {string} lesson @param {string} step */
  has(kind, lesson, step) {
    return this.all(kind, { lesson, step }).length > 0;
  }

  /** @param {"reached" | "explained"} kind @param {string} lesson @param {string} step */
  mark(kind, lesson, step) {
    if (!this.has(kind, lesson, step)) this.add({ kind, lesson, step });
  }

  /** Begin a lesson again. What this tab has not seen stays. @param {string} lesson */
  erase(lesson) {
    const inLesson = this.standing.filter((entry) => "lesson" in entry && entry.lesson === lesson);
    this.add({ kind: "erased", lesson, entries: inLesson.map(({ id }) => id) });
  }

  /** The value of a hand-in's attribute `data-gdvm-record`. */
  get record() {
    const record = { format: HAND_IN_FORMAT, time: Date.now(), entries: this.entries };
    return encodeURIComponent(JSON.stringify(record));
  }

  /** Go on from a hand-in. Returns what is wrong with it, if anything. @param {string} html The file's text. */
  async goOnFrom(html) {
    const encoded = html.match(/data-gdvm-record="([^"]*)/)?.[1];
    // The first release's hand-ins have a title, but no record.
    if (!encoded) return html.includes(": GDVM Lab</title>") ? OTHER_VERSION : NOT_A_HAND_IN;
    let record;
    try {
      record = JSON.parse(decodeURIComponent(encoded));
    } catch {
      return DAMAGED;
    }
    if (record?.format !== HAND_IN_FORMAT) return OTHER_VERSION;
    if (!Array.isArray(record.entries) || !record.entries.every(isEntry)) return DAMAGED;
    await this.merge(record.entries);
    return "";
  }
}

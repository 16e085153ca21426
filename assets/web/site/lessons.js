// A site's host of the lesson view. Runs are recordings, and the browser keeps the student's work.

import { isExperiment } from "../lesson/types.js";
import { BrowserStore } from "../work/stores.js";
import { Worksheet } from "../work/worksheet.js";
import { addressOf, go, keepInAddress } from "./address.js";
import { load, whyNotLoaded } from "./course.js";
import { RecordedRuns } from "./experiments.js";
import { explanation, triedChoices } from "./results.js";

/** @import { Desk, Host, Lesson, Step } from "../lesson/types.js" */
/** @import { Result } from "../work/entries.js" */
/** @import { Course } from "./course.js" */

/** @param {string} name */
const loadOrExplain = (name) =>
  load(name).catch((error) => {
    throw new Error(whyNotLoaded(error));
  });

/** @param {Step} step @returns {any} */
const experimentOf = (step) => step.blocks.find(isExperiment);

/** @implements {Host} */
export class SiteHost {
  /** @param {Course} course */
  constructor(course) {
    this.title = course.title;
    this.lessons = course.lessons;
    this.handInHead = course.handInHead;
    this.whereKept = "It stays in this browser until you hand it in.";
    // Safari, and so every browser on an iPhone, drops a site's storage after a week without a
    // visit. Several browsers keep a frame's only until they close.
    this.mayForget = navigator.vendor.startsWith("Apple") || self !== top;
    /** @type {HTMLElement[]} */
    this.tools = [];
    const { id, firstKeys } = course;
    this.sheet = Worksheet.open(
      new BrowserStore(() => localStorage, id, location.pathname, firstKeys),
    );
    this.addressOf = (/** @type {Record<string, string>} */ place) => addressOf(place);
    this.go = (/** @type {Record<string, string>} */ place) => go(addressOf(place));
    this.moved = keepInAddress;
  }

  /** The same student always gets the same seed. @param {string} name @param {string} [seed] */
  async load(name, seed = "") {
    const { files } = this.lessons.find((listed) => listed.name === name) ?? this.lessons[0];
    const own = Number.parseInt((await this.sheet).id.slice(0, 8), 16) % files.length || 0;
    return loadOrExplain(files[Number(seed) - 1] ?? files[own]);
  }

  /** @param {any} block @param {Desk} desk */
  experiment(block, desk) {
    return new RecordedRuns(block, desk);
  }

  /** @param {Lesson} _ @param {Step} step @param {Result[]} runs */
  async explain(_, step, runs) {
    return explanation(experimentOf(step), runs);
  }

  /** @param {Lesson} lesson @param {Record<string, Result[]>} runsByStep */
  async exhibits(lesson, runsByStep) {
    const exhibits = lesson.steps.map(async (step) => {
      const [block, runs] = [experimentOf(step), runsByStep[step.key]];
      if (!runs) return [step.key, undefined];
      if (block.kind === "clouds") return [step.key, explanation(block, runs)];
      const [last] = triedChoices(block, runs.slice(-1));
      if (!last) return [step.key, undefined];
      const { html } = await loadOrExplain(last.picture);
      const about = { caption: last.caption, link: last.run?.link, picture: html };
      return [step.key, { ...explanation(block, runs), ...about }];
    });
    return Object.fromEntries(await Promise.all(exhibits));
  }
}

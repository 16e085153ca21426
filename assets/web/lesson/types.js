// What gdvm/lessons/description.py says of a lesson, and what the view needs of its host.
// The app's host is in_app.js, and a published site's is site/lessons.js.

/** @import { Asked, Result, Settings } from "../work/entries.js" */
/** @import { Worksheet } from "../work/worksheet.js" */

/**
 * @typedef {Record<string, string>} Place The parameters of a link.
 *
 * @typedef {{ kind: "html", html: string }} Prose
 * @typedef {{ kind: "result" }} ResultSlot
 *
 * @typedef {object} Question
 * @property {"question"} kind
 * @property {Asked} asked
 * @property {string} html
 * @property {string[]} options The HTML of each of `asked.options`.
 * @property {string} right Empty where it is withheld, or where a number depends on the run.
 * @property {NumberForm} [number]
 *
 * @typedef {{ unit: "" | "percent" | "points", tolerance: string, needsRun: boolean, isWithheld: boolean }} NumberForm
 *
 * @typedef {object} ExperimentBlock Its host adds what its own scripts need.
 * @property {"try" | "maps" | "clouds"} kind
 * @property {string[]} controlNames
 * @property {number | null} seed The student's own, if this experiment starts from it.
 *
 * @typedef {Prose | ResultSlot | Question | ExperimentBlock} Block
 * @typedef {{ key: string, number: number, title: string, blocks: Block[] }} Step
 * @typedef {{ name: string, heading: string, steps: Step[] }} Lesson
 * @typedef {{ name: string, number: string, heading: string, title: string }} Listed
 *
 * @typedef {{ results: string[], figures: string, numbers?: Record<string, string> }} Explanation The HTML of each result and of the table and plot, and the right numbers by question.
 * @typedef {Explanation & { caption: string, picture: string, link: string }} Exhibit A run in a hand-in.
 *
 * @typedef {object} Desk What an experiment needs of its step.
 * @property {Lesson} lesson
 * @property {Step} step
 * @property {Worksheet} sheet
 * @property {Place} linked The parameters of the link that opened the step.
 * @property {(run: Result | null) => void} show Name the finished run on screen, to be explained.
 * @property {(controls: Settings) => void} moved
 * @property {() => void} watched The run has been played to its end.
 *
 * @typedef {object} Experiment
 * @property {HTMLElement} node
 * @property {HTMLElement} [afterwards] It is shown with the explanation.
 * @property {Place} place Where its controls stand.
 * @property {() => void} start Call it once `node` is on the page.
 * @property {() => void} destroy
 *
 * @typedef {{ node: HTMLElement, isOpen: boolean, destroy: () => void }} VoteTools
 *
 * @typedef {object} Host
 * @property {string} title
 * @property {Listed[]} lessons
 * @property {Promise<Worksheet>} sheet
 * @property {string} handInHead All that a hand-in has before its title.
 * @property {string} whereKept What a student is told of where their answers go.
 * @property {boolean} [mayForget] Whether the browser is likely to drop its storage.
 * @property {boolean} [isInClass] Whether this is a student whose teacher sees their work.
 * @property {HTMLElement[]} tools They stand beside the menu of lessons.
 * @property {(place: Place) => string} addressOf
 * @property {(place: Place) => void} go
 * @property {(place: Place) => void} moved The student has moved an experiment's control.
 * @property {(name: string, seed?: string) => Promise<Lesson>} load With their own seed, or this one.
 * @property {(block: any, desk: Desk) => Experiment} experiment For `try` and `maps`.
 * @property {(lesson: Lesson, step: Step, runs: Result[]) => Promise<Explanation>} explain The last run.
 * @property {(lesson: Lesson, runs: Record<string, Result[]>) => Promise<Record<string, Exhibit | undefined>>} exhibits By step.
 * @property {(question: Question, changed: () => void) => VoteTools | null} [voteTools] For a teacher.
 */

/** @param {Block} block @returns {block is ExperimentBlock} */
export function isExperiment(block) {
  return ["try", "maps", "clouds"].includes(block.kind);
}

/** @param {{ blocks: Block[] }} step */
export function questionsOf({ blocks }) {
  return blocks.filter((block) => block.kind === "question");
}

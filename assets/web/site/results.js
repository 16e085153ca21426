// What Python worked out for each run, put together for those that a student has tried.

import { el } from "../core/dom.js";

/** @import { Explanation } from "../lesson/types.js" */
/** @import { Result } from "../work/entries.js" */
/** @import { Arranged, Recorded, Recordings } from "./course.js" */

const LETTER = 7; // A letter's width in a plot, roughly.

/** The choices that these runs of a log are, in their order. @param {Recordings} block @param {Result[]} runs */
export function triedChoices({ choices }, runs) {
  return runs.flatMap(({ run }) => choices.filter((choice) => choice.run?.run === run));
}

/**
 * What is said of the last choice. After a second one, a mean or a count over runs covers all of
 * the step's recordings, and the text says so. See `_choice` in gdvm/publish/experiments.py.
 * @param {Recordings} block @param {Recorded[]} tried
 */
export function sentences({ choices }, tried) {
  const { alone, amongAll } = tried[tried.length - 1];
  if (tried.length === 1) return alone;
  const count = choices.filter(({ run }) => run).length;
  const note = `<p class="note">The next numbers cover all ${count} recordings of this step, whichever you have played.</p>`;
  const needsNote = (/** @type {number} */ index) =>
    tried.length < count && amongAll[index] && amongAll[index] !== alone[index];
  return amongAll.map((html, index) => (needsNote(index) ? note + html : html));
}

/** The site's own HTML for one run, marked only if that is the latest. @param {string} html @param {boolean} isLatest */
function parse(html, isLatest) {
  /** @type {HTMLElement} */
  const node = el("div", { innerHTML: html });
  for (const marked of isLatest ? [] : node.querySelectorAll("[aria-current]")) {
    marked.removeAttribute("aria-current");
  }
  return node;
}

/** @param {Recordings} block @param {Recorded[]} tried */
function table({ controls }, tried) {
  /** @param {Recorded} a @param {Recorded} b */
  const order = (a, b) =>
    controls
      .map(({ name, options }) => {
        const values = options.map(([value]) => value);
        return values.indexOf(a.place[name]) - values.indexOf(b.place[name]);
      })
      .find(Boolean) ?? 0;
  const [first, ...others] = tried
    .toSorted(order)
    .map((choice) => parse(choice.table, choice === tried.at(-1)));
  const rows = others.flatMap((other) => [...other.querySelectorAll("tr")].slice(1));
  first.querySelector("tbody")?.append(...rows);
  return first.innerHTML;
}

/** @param {Element} label @param {Element} other */
function overlap(label, other) {
  const [a, b] = [label, other].map((text) => ({
    left: Number(text.getAttribute("x")),
    top: Number(text.getAttribute("y")),
    width: LETTER * text.textContent.length,
  }));
  return Math.abs(a.top - b.top) <= 13 && a.left <= b.left + b.width && b.left <= a.left + a.width;
}

/** All of a step's plots have the same axes. @param {Recorded[]} tried */
function plot(tried) {
  const [latest, ...others] = tried
    .filter((choice) => choice.plot)
    .map((choice) => parse(choice.plot, choice === tried.at(-1)))
    .reverse();
  const labelsOf = (/** @type {Element} */ node) => [
    ...node.querySelectorAll("circle + [text-anchor=start]"),
  ];
  const labels = latest ? labelsOf(latest) : [];
  for (const other of others) {
    const free = labelsOf(other).filter((one) => !labels.some((shown) => overlap(one, shown)));
    labels.push(...free);
    latest.querySelector("svg")?.append(...other.querySelectorAll("circle"), ...free);
  }
  return latest?.innerHTML ?? "";
}

/** @param {Recordings | Arranged} block @param {Result[]} runs @returns {Explanation} */
export function explanation(block, runs) {
  if ("arrangements" in block) {
    const onScreen = String(runs.at(-1)?.clouds);
    const arrangement = block.arrangements.find(({ clouds }) => String(clouds) === onScreen);
    return { results: arrangement?.results ?? [], figures: "" };
  }
  const tried = triedChoices(block, runs);
  if (!tried.length) return { results: [], figures: "" };
  const figures = table(block, tried) + plot(tried);
  return { results: sentences(block, tried), figures, numbers: tried[tried.length - 1].numbers };
}

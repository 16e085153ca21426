// What Python worked out for each run, put together for those that a student has tried.

import { el } from "../core/dom.js";

/** @import { Choice, Experiment, Result } from "./course.js" */

const LETTER = 7; // A letter's width in a plot, roughly.

/** The choices that have figures, with the latest last. @param {Experiment} experiment @param {string[]} keys */
export function triedChoices({ choices }, keys) {
  return keys.flatMap((key) => choices.filter((choice) => choice.key === key && choice.record));
}

/**
 * What is said of choice k, as HTML. See `result_block` in gdvm/publish/experiments.py.
 * @param {Result} result
 * @param {number} k
 * @param {number[]} tried
 */
export function explanation({ texts, textIndices, coversAll }, k, tried) {
  const set = textIndices[k].length > 1 ? tried.reduce((bits, j) => bits | (1 << j), 0) : 0;
  const note = `<p class="note">The next numbers cover all ${textIndices.length} recordings of this step, whichever you have played.</p>`;
  return (coversAll[k] ? note : "") + texts[textIndices[k][set]];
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

/** @param {Experiment} experiment @param {Choice[]} tried */
function table({ controls }, tried) {
  /** @param {Choice} a @param {Choice} b */
  const order = (a, b) =>
    controls
      .map(({ name, options }) => {
        const values = options.map(([value]) => value);
        return values.indexOf(a.place[name]) - values.indexOf(b.place[name]);
      })
      .find(Boolean) ?? 0;
  const [first, ...others] = tried
    .toSorted(order)
    .map((choice) => parse(choice.table ?? "", choice === tried.at(-1)));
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

/** All of a step's plots have the same axes. @param {Choice[]} tried */
function plot(tried) {
  const [latest, ...others] = tried
    .filter((choice) => choice.plot)
    .map((choice) => parse(choice.plot ?? "", choice === tried.at(-1)))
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

/** The table and the plot of the student's runs, as HTML. @param {Experiment} experiment @param {Choice[]} tried */
export function runsFigures(experiment, tried) {
  return tried.length ? table(experiment, tried) + plot(tried) : "";
}

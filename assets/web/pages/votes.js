// The room's predictions as live bars, and how many have reached each step. No name comes here.

import { el, Notice, setText } from "../core/dom.js";
import { poll } from "../core/network.js";

/**
 * `text` and `options` are HTML from gdvm/lessons/markup.py, which escapes the lesson's own.
 * @typedef {{lesson: string, question: string, text: string, options: string[], large: boolean}} Data
 * @typedef {{title: string, reached: number}} Step
 * @typedef {{students: number, steps: Step[], counts: number[], right: number | null}} Tally
 */

/** @param {number} number */
const students = (number) => `${number} student${number === 1 ? "" : "s"}`;

class Bar {
  constructor() {
    this.label = el("span", { className: "label" });
    this.mark = el("strong", { className: "mark", hidden: true }, "✓ The answer");
    this.figure = el("span", { className: "figure" });
    const track = el("span", { className: "track" }, el("i"));
    this.node = el("li", {}, el("span", {}, this.label, " ", this.mark), this.figure, track);
  }

  /** @param {number} share @param {string} figure */
  fill(share, figure) {
    this.node.style.setProperty("--share", `${100 * (share || 0)}%`);
    setText(this.figure, figure);
  }
}

export default class Votes {
  /** @param {HTMLElement} root @param {string} api */
  constructor(root, api) {
    this.root = root;
    this.api = api;
    this.shown = "";
    this.stop = () => {};
    /** @type {Bar[]} */
    this.options = [];
    /** @type {Bar[]} */
    this.steps = [];
    this.question = el("div", { className: "question" });
    this.optionList = el("ol", { className: "options" });
    this.turnout = el("p", { className: "turnout", role: "status" });
    this.stepList = el("ol", { className: "steps" });
    this.notice = new Notice(() => {});
    const onload = () => root.style.removeProperty("visibility");
    root.className = "view votes";
    root.style.visibility = "hidden";
    root.append(
      el("link", { rel: "stylesheet", href: `${api}/web/pages/votes.css`, onload }),
      el("section", {}, this.notice.node, this.question, this.optionList, this.turnout),
      el("aside", {}, el("strong", {}, "Students who have reached"), this.stepList),
    );
  }

  /** Each rerun asks at once, since it may follow the button that reveals. @param {Data} data */
  update(data) {
    if (JSON.stringify(data) !== this.shown) this.turnTo(data);
    this.stop();
    const { lesson, question } = data;
    this.stop = poll({
      address: () => `${this.api}/votes?${new URLSearchParams({ lesson, question })}`,
      trouble: (/** @type {string} */ text) => this.notice.show(text, false),
      receive: (/** @type {Tally} */ tally) => this.draw(tally),
      pause: () => 700,
      options: {},
    });
  }

  /** @param {Data} data */
  turnTo(data) {
    this.shown = JSON.stringify(data);
    this.root.classList.toggle("large", data.large);
    this.question.innerHTML = data.text;
    this.options = data.options.map((html) => {
      const bar = new Bar();
      bar.label.innerHTML = html;
      return bar;
    });
    this.optionList.replaceChildren(...this.options.map((bar) => bar.node));
    setText(this.turnout, "");
  }

  /** @param {Tally} tally */
  draw({ counts, right, steps, students: present }) {
    const voted = counts.reduce((sum, count) => sum + count, 0);
    this.optionList.classList.toggle("revealed", right !== null);
    this.options.forEach((bar, index) => {
      const count = counts[index] ?? 0;
      bar.fill(count / voted, voted ? `${count} · ${Math.round((100 * count) / voted)}%` : "0");
      bar.mark.hidden = index !== right;
      bar.node.classList.toggle("right", index === right);
    });
    const turnout = `Votes: ${voted} of ${students(present)}`;
    setText(this.turnout, this.options.length ? turnout : "This lesson asks for no prediction.");

    if (steps.length !== this.steps.length) {
      this.steps = steps.map(() => new Bar());
      this.stepList.replaceChildren(...this.steps.map((bar) => bar.node));
    }
    steps.forEach(({ title, reached }, index) => {
      setText(this.steps[index].label, `${index + 1}. ${title}`);
      this.steps[index].fill(reached / present, String(reached));
    });
  }

  destroy() {
    this.stop();
    this.root.remove();
  }
}

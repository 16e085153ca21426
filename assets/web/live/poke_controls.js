// The controls of "Test an input", which take the place of the curves while they are open.

import { el, setText } from "../core/dom.js";
import { TINTS } from "../core/tints.js";
import { Pad } from "../pages/pad.js";
import { Diagram } from "./diagram.js";

/**
 * @typedef {object} Actions
 * @property {(strokes: number[][][]) => void} draw
 * @property {() => void} nextExample
 * @property {() => void} alter A slider has moved.
 * @property {() => void} goToEnd
 * @property {(name: "poke" | "strangers" | "colour", value: boolean | string) => void} choose
 */

class Range {
  /**
   * @param {string} name
   * @param {{ min: number, max: number, step: number, title: string }} limits
   * @param {(value: number) => string} spell
   * @param {() => void} moved
   */
  constructor(name, limits, spell, moved) {
    this.spell = spell;
    /** @type {HTMLInputElement} */
    this.input = el("input", { type: "range", ariaLabel: name, ...limits });
    this.output = el("span");
    this.node = el("label", { className: "range" }, el("span", {}, name), this.input, this.output);
    this.input.oninput = () => {
      this.set(this.value);
      moved();
    };
    this.set(0);
  }

  get value() {
    return this.input.valueAsNumber;
  }

  /** @param {number} value */
  set(value) {
    this.input.valueAsNumber = value;
    this.input.ariaValueText = this.spell(value);
    setText(this.output, this.spell(value));
  }
}

export class PokeControls {
  /** @param {Actions} actions */
  constructor({ draw, nextExample, alter, goToEnd, choose }) {
    this.button = el(
      "button",
      { title: "Try your own input, or change the colours" },
      "Test an input",
    );
    this.button.onclick = () => choose("poke", this.node.hidden);
    this.pad = new Pad(() => {}, draw, draw);
    this.clear = el("button", { onclick: () => this.pad.clear() }, "Clear");
    const title = "Or click any point in a panel";
    const next = el("button", { onclick: nextExample, title }, "Next example");
    const turn = { min: -180, max: 180, step: 2, title: "Clockwise" };
    this.rotation = new Range("Rotate", turn, (value) => `${value}°`.replace("-", "−"), alter);
    const amount = { min: 0, max: 2, step: 0.02, title: "In standard deviations of the data" };
    this.noise = new Range("Noise", amount, (value) => value.toFixed(2), alter);
    this.strangers = el("input", { type: "checkbox" });
    this.strangers.onchange = () => choose("strangers", this.strangers.checked);
    const options = Object.entries(TINTS).map(([value, name]) =>
      el("option", { value }, `Colour by ${name}`),
    );
    this.colour = el("select", { ariaLabel: "Colours" }, ...options);
    this.colour.onchange = () => choose("colour", this.colour.value);
    const inputs = el(
      "div",
      { className: "inputs" },
      el("p", {}, next, this.clear),
      this.rotation.node,
      this.noise.node,
      el("label", {}, this.strangers, "Show unfamiliar inputs"),
      this.colour,
    );
    this.status = el("span");
    this.toEnd = el("button", { onclick: goToEnd }, "Go there");
    this.lines = el("div", { className: "sections" });
    const state = el("p", { className: "quiet", role: "status" }, this.status, " ", this.toEnd);
    const answers = el("div", { className: "answers" }, state, this.lines);
    this.diagram = new Diagram();
    const sources = el("div", { className: "sources" }, this.pad.canvas, inputs);
    const parts = [sources, answers, this.diagram.node];
    this.node = el("div", { className: "poke", hidden: true }, ...parts);
    this.written = "";
  }

  /** @param {{ poke: boolean, strangers: boolean, colour: string }} settings */
  show({ poke, strangers, colour }) {
    this.node.hidden = !poke;
    this.button.ariaExpanded = String(poke);
    this.strangers.checked = strangers;
    this.colour.value = colour;
  }

  resetSliders() {
    this.rotation.set(0);
    this.noise.set(0);
  }

  /** @param {{ canDraw: boolean, canRotate: boolean }} offer */
  offer({ canDraw, canRotate }) {
    this.pad.canvas.hidden = this.clear.hidden = !canDraw;
    this.rotation.node.hidden = !canRotate;
  }

  /**
   * @param {{ name: string, colour: string }[]} arms
   * @param {{ heading: string, texts: string[] }[]} sections A text for every arm, or none.
   */
  write(arms, sections) {
    const content = JSON.stringify([arms, sections]);
    if (content === this.written) return;
    this.written = content;
    const lines = sections.map(({ heading, texts }) => {
      const answers = texts.map((text, k) => {
        const { name, colour } = arms[k];
        return el(
          "p",
          { className: "answer", "--arm": colour },
          el("b", {}, `${name}:`),
          ` ${text}`,
        );
      });
      return el("div", {}, el("p", { className: "quiet" }, heading), ...answers);
    });
    this.lines.replaceChildren(...lines);
  }
}

// The line above the panels. It gives the main finding, and "Details" unfolds the others.

import { el, setText } from "../core/dom.js";

export class Sentence {
  constructor() {
    this.text = "";
    this.headline = el("p", { className: "sentence" });
    this.others = el("ul", { className: "other-findings", hidden: true });
    const onclick = () => this.unfold(this.others.hidden);
    this.button = el("button", { onclick, ariaExpanded: false }, "Details");
    this.node = el("div", { className: "findings" }, this.headline, this.button, this.others);
    this.node.onkeydown = (/** @type {KeyboardEvent} */ { key }) => {
      if (key === "Escape") this.unfold(false);
    };
  }

  /** @param {string} text A finding on each line, as gdvm/analysis/diagnosis.py writes them. */
  show(text) {
    if (text === this.text) return;
    this.text = text;
    const [headline, ...others] = text.split("\n");
    setText(this.headline, headline);
    this.others.replaceChildren(...others.map((finding) => el("li", {}, finding)));
    this.node.classList.toggle("has-more", others.length > 0);
  }

  /** @param {boolean} isOpen */
  unfold(isOpen) {
    this.others.hidden = !isOpen;
    this.button.ariaExpanded = isOpen;
    setText(this.button, isOpen ? "Hide" : "Details");
  }
}

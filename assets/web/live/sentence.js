// The sentence above the panels. Its box has a fixed height, so that they never jump, and a long
// sentence gets smaller type.

import { el } from "../core/dom.js";
import { shrink } from "../core/typeset.js";

const LEAST_SIZE = 12; // Pixels. What still does not fit can be scrolled to.

export class Sentence {
  constructor() {
    this.text = el("span");
    this.node = el("p", { className: "sentence" }, this.text);
    this.observer = new ResizeObserver(() => this.fit());
    this.observer.observe(this.node);
  }

  /** @param {string} text */
  show(text) {
    if (text === this.text.textContent) return;
    this.text.textContent = text;
    this.fit();
  }

  fit() {
    shrink(Number.parseFloat(getComputedStyle(this.node).fontSize), (size) => {
      this.text.style.fontSize = `${size}px`;
      return size <= LEAST_SIZE || this.text.offsetHeight <= this.node.clientHeight + 1;
    });
  }

  destroy() {
    this.observer.disconnect();
  }
}

// The texts around the scatters have boxes of fixed height, so that the panels never jump. A text
// that is too long for its box gets smaller type.

import { shrink } from "../core/typeset.js";

const FITTED = ".sentence, .panel > header > :is(strong, .scores), .panel > :is(.caption, footer)";
const LEAST_SIZE = 11; // Pixels.

export class TypeFitter {
  /** @param {HTMLElement} root The view. @param {HTMLElement} panels */
  constructor(root, panels) {
    this.root = root;
    /** @type {WeakMap<Element, string>} What each text was when it was last fitted. */
    this.fitted = new WeakMap();
    const texts = new MutationObserver(() => this.fitAll());
    const sizes = new ResizeObserver(() => this.fitAll());
    texts.observe(root, { childList: true, subtree: true });
    sizes.observe(panels);
    this.observers = [texts, sizes];
  }

  fitAll() {
    for (const node of this.root.querySelectorAll(FITTED)) {
      const { clientWidth } = node.parentElement ?? node;
      const state = `${this.root.className} ${clientWidth} ${node.textContent}`;
      if (this.fitted.get(node) !== state) fit(/** @type {HTMLElement} */ (node));
      this.fitted.set(node, state);
    }
  }

  destroy() {
    for (const observer of this.observers) observer.disconnect();
  }
}

/** @param {HTMLElement} node */
function fit(node) {
  const fits = () =>
    node.scrollWidth <= node.clientWidth && node.scrollHeight <= node.clientHeight + 2;
  node.style.fontSize = "";
  if (fits()) return;
  shrink(Math.ceil(Number.parseFloat(getComputedStyle(node).fontSize)) - 1, (size) => {
    node.style.fontSize = `${size}px`;
    return size <= LEAST_SIZE || fits();
  });
}

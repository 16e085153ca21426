// The reader's choice among the measures of separation, as a menu beside the curves.

import { el } from "../core/dom.js";
import { Lead } from "../core/lead.js";
import { hundredths, percent } from "../core/numbers.js";

/** @typedef {{ key: string, label: string, metric: string, scale: string }} Choice */

export class Measure {
  /**
   * @param {() => void} changed Redraws the view.
   * @param {(key: string) => void} keep Puts the choice in the link.
   */
  constructor(changed, keep) {
    this.key = "";
    /** @type {Choice[]} */
    this.choices = [];
    this.lead = new Lead((/** @type {string} */ key) => this.apply(key));
    /** @type {HTMLSelectElement} */
    this.node = el("select", { ariaLabel: "Measure of separation", className: "measure" });
    this.node.onchange = () => {
      this.lead.take({ key: this.node.value });
      this.apply(this.node.value);
      changed();
      keep(this.key);
    };
  }

  /** @param {Choice[]} choices */
  offer(choices) {
    if (JSON.stringify(choices) === JSON.stringify(this.choices)) return;
    this.choices = choices;
    const options = choices.map(({ key, label }) => el("option", { value: key }, label));
    this.node.replaceChildren(...options);
    this.apply(this.key);
  }

  /** @param {string} key The choice that the page's link holds. */
  receive(key) {
    this.lead.receive(key, { key });
  }

  /** @param {string} key */
  apply(key) {
    this.key = key;
    this.node.value = this.chosen?.key ?? "";
  }

  /** @returns {Choice | undefined} */
  get chosen() {
    return this.choices.find(({ key }) => key === this.key) ?? this.choices[0];
  }

  /**
   * As in "separation 0.36", or "cosine 0.45" for a measure other than the usual one.
   * @param {Record<string, number>} metrics A frame's, or the test set's.
   */
  spell(metrics) {
    const { chosen } = this;
    if (!chosen) return "";
    const [value, style] = [
      metrics[chosen.metric],
      chosen.scale === "share" ? percent : hundredths,
    ];
    const name = chosen === this.choices[0] ? "separation" : chosen.label;
    return `${name} ${value === undefined ? "–" : style(value)}`;
  }
}

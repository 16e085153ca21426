// The reader's choice of the curves to draw, as a list of boxes to tick.

import { el } from "../core/dom.js";
import { Lead } from "../core/lead.js";

/** @typedef {{ metric: string, title: string }} Chart */

const SEPARATOR = "~"; // Between the metrics' names in a link.
const NONE = "none";

export class CurveChoice {
  /** @param {() => void} changed Redraws the view. */
  constructor(changed) {
    this.changed = changed;
    /** @type {(text: string) => void} Puts the choice in the link, where there is one. */
    this.keep = () => {};
    /** The link's names, or "" if the reader has not chosen. */
    this.text = "";
    /** How many curves are drawn until the reader chooses. */
    this.usualCount = Number.POSITIVE_INFINITY;
    /** @type {Chart[]} */
    this.charts = [];
    /** @type {HTMLInputElement[]} */
    this.boxes = [];
    this.lead = new Lead((/** @type {string | null} */ text) => {
      this.text = text ?? this.text; // Null where no link ever answers, as in a report.
    });
    /** @type {HTMLElement} */
    this.popover = el("div", { className: "curve-choice", popover: "auto" });
    const about = { title: "Choose the curves", popoverTargetElement: this.popover };
    this.button = el("button", { ...about, onclick: () => this.place() }, "Curves");
  }

  /** @param {string} text The choice that the page's link holds. */
  receive(text) {
    this.lead.receive(text, { text });
  }

  /**
   * Offer a run's charts, and return the chosen ones.
   * @template {Chart} RunChart
   * @param {RunChart[]} charts
   */
  among(charts) {
    if (JSON.stringify(charts) !== JSON.stringify(this.charts)) this.offer(charts);
    const named = charts.filter(({ metric }) => this.text.split(SEPARATOR).includes(metric));
    const chosen = named.length || this.text === NONE ? named : charts.slice(0, this.usualCount);
    for (const [k, box] of this.boxes.entries()) box.checked = chosen.includes(charts[k]);
    return chosen;
  }

  /** @param {Chart[]} charts */
  offer(charts) {
    this.charts = charts;
    const onchange = () => this.pick();
    this.boxes = charts.map(({ metric }) =>
      el("input", { type: "checkbox", value: metric, onchange }),
    );
    const labels = charts.map(({ title }, k) => el("label", {}, this.boxes[k], title));
    this.popover.replaceChildren(...labels);
  }

  pick() {
    const ticked = this.boxes.filter((box) => box.checked).map((box) => box.value);
    this.text = ticked.join(SEPARATOR) || NONE;
    this.lead.take({ text: this.text });
    this.changed();
    this.keep(this.text);
  }

  /** Put the list on that side of its button which has more room. */
  place() {
    const { top, right, bottom } = this.button.getBoundingClientRect();
    const isBelow = top < innerHeight / 2;
    Object.assign(this.popover.style, {
      top: isBelow ? `${bottom + 4}px` : "auto",
      right: `${Math.max(4, innerWidth - right)}px`,
      bottom: isBelow ? "auto" : `${innerHeight - top + 4}px`,
    });
  }
}

// The line above the panels that says what the colours mean, with the menu of labels if there are any.

import { el, setText } from "./dom.js";
import { Lead } from "./lead.js";

const SETTLE = 400; // Milliseconds. Arrow keys must not put every label passed into the history.

export class Colouring {
  // `changed` is called when the colours have changed, `keep(name)` to put a choice in the link.
  constructor(changed, keep) {
    Object.assign(this, { changed, keep, samples: null, wanted: "" });
    this.lead = new Lead((name) => this.apply(name));
    this.menu = el("select", { ariaLabel: "Colour by", onchange: () => this.choose(Number(this.menu.value)) });
    this.label = el("label", {}, el("strong", {}, "Colour by"), this.menu);
    this.text = el("span", { className: "quiet" });
    this.node = el("div", { className: "colouring", hidden: true }, this.label, this.text);
  }

  // The label that Streamlit has for a data set. One for another set waits until that is shown.
  receive(name, data) {
    this.data = data;
    this.lead.receive(name, { name });
  }

  show(samples) {
    const { classes, counts } = samples;
    const before = this.samples;
    this.samples = samples;
    if (counts && samples !== before) {
      const order = [...classes.keys()].sort((a, b) => classes[a].localeCompare(classes[b]));
      this.menu.replaceChildren(...order.map((k) => el("option", { value: k }, `${classes[k]} (${counts[k]})`)));
      this.recolour();
    }
    this.node.hidden = samples.task === "multiclass";
    this.label.hidden = !counts;
    this.describe();
  }

  choose(label) {
    const name = this.samples.classes[label];
    if (label === this.samples.chosen) return;
    this.lead.take({ name });
    this.apply(name);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.keep(name), SETTLE);
  }

  apply(name) {
    if (name === this.wanted) return;
    this.wanted = name;
    if (!this.samples?.counts || this.samples.name !== this.data) return;
    this.recolour();
    this.describe();
    this.changed();
  }

  describe(remark = "") {
    setText(this.text, `${this.samples.explanation ?? ""} ${remark}`.trim());
  }

  recolour() {
    this.samples.choose(this.wanted);
    this.menu.value = this.samples.chosen;
  }

  destroy() {
    clearTimeout(this.timer);
    this.lead.drop();
  }
}

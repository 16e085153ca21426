// A slider that tells the live view before it tells Streamlit.
//
// A Streamlit rerun keeps the browser busy for longer than a worker needs for a first frame.
// So the rerun is put off until whoever listens for "gdvm-setting" has shown the change.

import { el, setText } from "./dom.js";
import { Lead } from "./lead.js";

const LONGEST_DELAY = 300;

export default class Slider {
  constructor(root) {
    this.root = root;
    this.lead = new Lead((data) => this.show(data));
    this.input = el("input", { type: "range", min: 0, oninput: () => this.move(), onchange: () => this.release() });
    this.input.onpointerdown = () => (this.held = true);
    this.input.onpointerup = this.input.onpointercancel = () => (this.held = false);
    this.label = el("strong");
    this.output = el("span", { className: "value", ariaHidden: true });
    root.className = "view slider";
    root.append(el("p", {}, this.label, this.output), this.input);
  }

  update(data, send) {
    this.send = send;
    this.lead.receive(data, data);
  }

  show(data) {
    if (this.held) return;
    this.data = data;
    setText(this.label, data.label);
    Object.assign(this.input, { ariaLabel: data.label, max: data.stops.length - 1 });
    this.input.value = data.stops.indexOf(data.value);
    this.move();
  }

  move() {
    const text = this.data.texts[this.input.valueAsNumber];
    setText(this.output, text);
    this.input.ariaValueText = text;
    this.input.style.setProperty("--filled", `${(100 * this.input.value) / this.input.max}%`);
  }

  async release() {
    const value = this.data.stops[this.input.valueAsNumber];
    const detail = (this.latest = { name: this.data.name, value, shown: null });
    this.lead.take({ value });
    dispatchEvent(new CustomEvent("gdvm-setting", { detail }));
    await Promise.race([detail.shown, new Promise((resolve) => setTimeout(resolve, LONGEST_DELAY))]);
    if (this.latest === detail) this.send("choose", value);
  }

  destroy() {
    this.latest = null;
    this.lead.drop();
    this.root.remove();
  }
}

// A slider that tells the live view before it tells Streamlit.
//
// A Streamlit rerun keeps the browser busy for longer than a worker needs for a first frame.
// So the rerun is put off until whoever listens for "gdvm-setting" has shown the change.
// While it is held, "gdvm-dragging" gives its value, and null at the end.
// β's slider follows the dimension's at once: it stays in place, and its stops take new values.

import { el, setText } from "../core/dom.js";
import { Lead } from "../core/lead.js";
import { Track } from "../landscape/track.js";

const LONGEST_DELAY = 300;
const NUDGE = 900; // Milliseconds after a shortcut's last press at which the slider counts as released.
const MOVES = ["gdvm-dragging", "gdvm-setting"];

export default class Slider {
  constructor(root) {
    this.root = root;
    this.lead = new Lead((data) => this.show(data));
    this.input = el("input", { type: "range", min: 0, oninput: () => this.move(), onchange: () => this.release() });
    this.input.onpointerdown = () => (this.held = true);
    this.input.onpointerup = this.input.onpointercancel = () => this.letGo();
    this.onNudge = ({ detail: { form, name, by } }) => form === this.data?.form && (name === this.data.name ? this.nudge(by) : this.endNudge());
    addEventListener("gdvm-nudge", this.onNudge);
    this.onDimension = ({ detail: { form, name, value } }) => form === this.data?.form && name === "latent_dim" && this.carry(value);
    for (const type of MOVES) addEventListener(type, this.onDimension);
    this.label = el("strong");
    this.note = el("span", { className: "note" });
    this.output = el("span", { className: "value", ariaHidden: true });
    this.track = new Track(this.input);
    root.className = "view slider";
    root.append(el("p", {}, this.label, this.note, this.output), this.track.node);
  }

  update(data, send) {
    this.send = send;
    this.lead.receive(data, data);
  }

  show(data) {
    if (this.held) return;
    this.data = data;
    this.track.follow(data);
    setText(this.label, data.label);
    Object.assign(this.input, { ariaLabel: data.label, max: data.stops.length - 1 });
    this.input.value = data.stops.indexOf(data.value);
    this.move();
  }

  carry(dimension) {
    const carried = this.data.byDimension?.[dimension];
    if (!carried) return;
    this.lead.drop(); // Streamlit will answer with the carried β, not with the one that was chosen here.
    this.show({ ...this.data, ...carried, value: carried.stops[this.input.valueAsNumber] });
  }

  move() {
    const text = this.data.texts[this.input.valueAsNumber];
    setText(this.output, text);
    setText(this.note, this.data.notes?.[this.input.valueAsNumber] ?? this.data.note ?? "");
    this.input.ariaValueText = text;
    this.input.style.setProperty("--filled", `${(100 * this.input.value) / this.input.max}%`);
    if (this.held) this.announce("gdvm-dragging", this.data.stops[this.input.valueAsNumber]);
  }

  announce(type, value) {
    const detail = { form: this.data.form, name: this.data.name, value };
    dispatchEvent(new CustomEvent(type, { detail }));
    return detail;
  }

  letGo() {
    clearTimeout(this.timer);
    this.timer = null;
    this.held = false;
    this.announce("gdvm-dragging", null);
  }

  nudge(by) {
    if (!this.held) this.before = this.input.value;
    this.held = true;
    this.input.valueAsNumber += by;
    this.move();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.endNudge(), NUDGE);
  }

  // Another slider's shortcut ends this one's at once, since β's value depends on the order of the two.
  endNudge() {
    if (!this.timer) return;
    if (this.input.value === this.before) this.letGo();
    else this.release();
  }

  async release() {
    const value = this.data.stops[this.input.valueAsNumber];
    this.letGo();
    this.lead.take({ value });
    const detail = (this.latest = this.announce("gdvm-setting", value));
    await Promise.race([detail.shown, new Promise((resolve) => setTimeout(resolve, LONGEST_DELAY))]);
    if (this.latest === detail) this.send("choose", value);
  }

  destroy() {
    this.latest = null;
    clearTimeout(this.timer);
    removeEventListener("gdvm-nudge", this.onNudge);
    for (const type of MOVES) removeEventListener(type, this.onDimension);
    this.lead.drop();
    this.track.destroy();
    this.root.remove();
  }
}

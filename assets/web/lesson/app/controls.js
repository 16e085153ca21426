// The Lab's controls above an experiment, as gdvm/views/lab_controls.py describes them.

import { el } from "../../core/dom.js";
import Slider from "../../live/slider.js";
import { field, hint } from "../parts.js";

/**
 * @typedef {object} Control
 * @property {string} name
 * @property {string} label
 * @property {string} hint
 * @property {any} value
 * @property {object} [slider]
 * @property {[string, string][]} [choices] Each value, with its title.
 * @property {[number, number]} [limits]
 * @property {boolean} [disabled]
 *
 * @typedef {(name: string, value: unknown) => void} Choose
 */

/** A menu, a switch or a number's field. @param {Control} control @param {Choose} choose */
function input({ name, choices, limits }, choose) {
  if (choices) {
    const options = choices.map(([value, title]) => el("option", { value }, title));
    const menu = el("select", { onchange: () => choose(name, menu.value) }, ...options);
    return menu;
  }
  if (limits) {
    const onchange = () => number.reportValidity() && choose(name, number.valueAsNumber);
    const [min, max] = limits;
    const number = el("input", { type: "number", min, max, required: true, onchange });
    return number;
  }
  const onchange = () => choose(name, box.checked);
  const box = el("input", { type: "checkbox", role: "switch", onchange });
  return box;
}

export class Controls {
  /** @param {string} form The name by which a live view knows its sliders. @param {Choose} choose */
  constructor(form, choose) {
    this.form = form;
    this.choose = choose;
    /** @type {Map<string, { slider: any, input: any }>} */
    this.widgets = new Map();
    /** @type {Record<string, any>} */
    this.values = {};
    this.node = el("div", { className: "controls" });
  }

  /** @param {Control} control */
  add(control) {
    const root = el("div");
    const widget = control.slider
      ? { slider: new Slider(root), input: null }
      : { slider: null, input: input(control, this.choose) };
    if (widget.input) root.append(field(control.label, widget.input));
    const about = { className: `control ${control.name}`, title: control.hint };
    this.node.append(el("div", about, root, hint(control.hint)));
    this.widgets.set(control.name, widget);
    return widget;
  }

  /** @param {Control[]} controls */
  show(controls) {
    for (const control of controls) {
      const { name, value, disabled = false } = control;
      const { slider, input } = this.widgets.get(name) ?? this.add(control);
      const send = (/** @type {string} */ _, /** @type {number} */ stop) => this.choose(name, stop);
      slider?.update({ ...control.slider, form: this.form }, send);
      if (input) input[input.type === "checkbox" ? "checked" : "value"] = value;
      (input ?? slider.input).disabled = disabled;
      this.values[name] = value;
    }
  }

  /** Where the controls stand, as a link spells it. */
  get place() {
    return Object.fromEntries(Object.entries(this.values).map(([name, v]) => [name, String(v)]));
  }

  destroy() {
    for (const { slider } of this.widgets.values()) slider?.destroy();
  }
}

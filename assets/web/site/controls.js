// A page's sliders and menus. Each offers only what was recorded with the others where they stand.

import { el, setText } from "../core/dom.js";
import Slider from "../live/slider.js";
import { atDimension, settle } from "./places.js";

/** @import { Choice, Control, Offer, Place } from "./course.js" */

const CARRIED = "Moved with the dimension, so that KL’s weight stays.";

export class Controls {
  /**
   * @param {Offer} offer
   * @param {Place} wanted
   * @param {(choice: Choice) => void} chosen
   * @param {(choice: Choice | null) => void} [dragged] Hears of each β that a held slider passes.
   */
  constructor(offer, wanted, chosen, dragged) {
    this.offer = offer;
    this.chosen = chosen;
    this.settled = settle(offer, wanted);
    /** What the reader asked for last, so that a control returns there when it can. */
    this.wanted = { ...this.settled.moved };
    this.node = el("div", { className: "controls" });
    this.listening = new AbortController();
    this.widgets = offer.controls.map((control) => this.widget(control));
    /** @param {any} event */
    const hear = ({ detail: { name, value } }) => {
      if (name !== "beta") return;
      dragged?.(value === null ? null : settle(offer, this.wantedWith("beta", value)).choice);
    };
    addEventListener("gdvm-dragging", hear, { signal: this.listening.signal });
    this.draw();
  }

  /** @param {Control} control */
  widget(control) {
    const { name, label, hint } = control;
    const [root, note] = [el("div"), el("p", { className: "hint" })];
    const node = el("div", { className: `control ${name}`, title: hint }, root, note);
    this.node.append(node);
    /** @type {any} */
    const slider = control.slider ? new Slider(root) : null;
    const menu = el("select", { ariaLabel: label, onchange: () => this.move(name, menu.value) });
    if (!slider) root.append(el("label", {}, el("strong", {}, label), menu));
    return { control, node, note, slider, menu };
  }

  /** @param {string} name @param {string} value */
  wantedWith(name, value) {
    if (name === "data") return { data: value }; // Another data set has its own usual settings.
    if (name === "latent_dim") return atDimension(this.offer, this.wanted, value);
    const { latent_dim } = this.settled.choice.place;
    // A β is chosen for the dimension that is on screen.
    return { ...this.wanted, ...(name === "beta" && latent_dim && { latent_dim }), [name]: value };
  }

  /** @param {string} name @param {string} value */
  move(name, value) {
    this.wanted = this.wantedWith(name, value);
    this.settled = settle(this.offer, this.wanted);
    this.draw(this.offer.controls.some((control) => control.name === name && control.movesBeta));
    this.chosen(this.settled.choice);
  }

  draw(hasCarriedBeta = false) {
    const { open, choice } = this.settled;
    for (const { control, note, slider, menu } of this.widgets) {
      const { name, label, hint, options } = control;
      const [stops, value] = [open[name], choice.place[name]];
      const texts = options.filter(([each]) => stops.includes(each)).map(([, text]) => text);
      const send = (/** @type {string} */ _, /** @type {string} */ to) => this.move(name, to);
      const dimension = Number(choice.place.latent_dim ?? control.latentDim);
      const weights = stops.map(
        (beta) => `KL weight ${Number((Number(beta) / dimension).toPrecision(3))}`,
      );
      const notes =
        name === "beta" ? { notes: weights } : { note: control.movesBeta ? "moves β" : "" };
      slider?.update({ name, label, stops, texts, value, ...notes }, send);
      menu.replaceChildren(...stops.map((each, k) => el("option", { value: each }, texts[k])));
      menu.value = value;
      const isFixed = stops.length < 2;
      (slider?.input ?? menu).disabled = isFixed;
      const fixed =
        options.length > 1 ? "Only this, with these settings." : "Only this was recorded.";
      const usual = hasCarriedBeta && name === "beta" ? CARRIED : hint;
      setText(note, isFixed ? fixed : usual);
      note.classList.toggle("fixed", isFixed);
    }
  }

  /** @param {(control: Control) => boolean} isShown */
  showOnly(isShown) {
    for (const { control, node } of this.widgets) node.hidden = !isShown(control);
  }

  /** Says which of a link's settings the site lacks, if any. @param {string[]} others */
  missedNote(others = []) {
    const lacking = [...this.settled.missed.map(({ label }) => label), ...others];
    const text = `This site has no recording of what the link asks for (${lacking.join(", ")}), so it shows the nearest.`;
    return el("p", { className: "caution", role: "status", hidden: !lacking.length }, text);
  }

  destroy() {
    this.listening.abort();
    for (const { slider } of this.widgets) slider?.destroy();
  }
}

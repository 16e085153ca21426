// A panel of the live view. For data with two inputs, it has the input plane beside the latent one.

import { el } from "../core/dom.js";
import { Panel } from "../core/panel.js";
import { Scatter } from "../core/scatter.js";

/** @typedef {import("./scenes.js").Scene} Scene */

export class LivePanel extends Panel {
  /**
   * @param {{ name: string, colour: string }} arm
   * @param {object} shared What linked scatters have in common, such as the hovered point.
   * @param {() => void} changed
   */
  constructor(arm, shared, changed) {
    super(arm, shared, changed);
    /** @type {any} */
    this.inputs = new Scatter(shared, changed);
    this.inputs.surface.canvas.ariaLabel = `${arm.name}: the inputs, and the class predicted at each.`;
    this.scatters.push(this.inputs);
    this.spaces = el("div", { className: "spaces" });
    this.scatter.node.replaceWith(this.spaces);
    this.spaces.append(this.scatter.node);
  }

  /** @param {Scene | null} scene */
  draw(scene) {
    this.scatter.draw(scene);
    if (scene && !scene.inputs) return this.inputs.node.remove();
    if (scene && !this.inputs.node.parentNode) this.spaces.prepend(this.inputs.node);
    this.inputs.draw(scene?.inputs ?? null);
  }
}

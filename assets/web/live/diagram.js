// A diagram of the network: input, trunk, μ and σ, z and head. Its bottleneck is as wide as z.

import { el } from "../core/dom.js";

/** @typedef {{ inputShape: number[], convolutional: boolean, outputs: number }} Network */

const MIDDLE = 46;
const MOST_UNITS = 8; // A wider layer is drawn without its units.

/**
 * The height of a layer, which grows with the logarithm of its units so that 1 and 128 both fit.
 * @param {number} units
 */
export const heightOf = (units) => Math.min(42, 7 + 5 * Math.log2(units));

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.textContent = text;
  return node;
}

/**
 * @param {number} x
 * @param {number} y
 * @param {number} units
 * @param {string} role
 */
function layer(x, y, units, role) {
  const height = heightOf(units);
  const top = y - height / 2;
  const box = shape("rect", { class: role, x: x - 6, y: top, width: 12, height, rx: 3 });
  const dots = Array.from({ length: units > MOST_UNITS ? 0 : units }, (_, i) => {
    const gap = height / units;
    return shape("circle", { cx: x, cy: top + gap * (i + 0.5), r: Math.min(2.2, 0.38 * gap) });
  });
  return [box, ...dots];
}

/** @type {(left: number, right: number, from: number, to: number) => SVGElement} */
const funnel = (left, right, from, to) => {
  const [near, far] = [from / 2, to / 2];
  const corners = [
    left,
    MIDDLE - near,
    right,
    MIDDLE - far,
    right,
    MIDDLE + far,
    left,
    MIDDLE + near,
  ];
  return shape("polygon", { points: corners.join(" ") });
};

/** @type {(x: number, y: number, text: string) => SVGElement} */
const label = (x, y, text) => shape("text", { x, y }, text);

/** The same network in outline, for a strip that is two lines of text high. */
export function outlineDiagram() {
  const story =
    "An input x goes through an encoder to μ and σ, then to a sample z, then to a class y.";
  const svg = shape("svg", { viewBox: "0 6 280 80", role: "img", "aria-label": story });
  const [mu, sigma] = [MIDDLE - 18, MIDDLE + 18];
  const wires = `M20 ${MIDDLE}H80L112 ${mu}H142L168 ${MIDDLE}H260 M80 ${MIDDLE}L112 ${sigma}H142L168 ${MIDDLE}`;
  /** @type {(x: number, y: number, name: string, role: string) => SVGElement[]} */
  const unit = (x, y, name, role) => [
    shape("rect", { class: role, x: x - 15, y: y - 15, width: 30, height: 30, rx: 6 }),
    label(x, y + 6, name),
  ];
  svg.append(
    shape("path", { d: wires }),
    label(9, MIDDLE + 6, "x"),
    funnel(30, 88, 72, 40),
    ...unit(127, mu, "μ", "neck"),
    ...unit(127, sigma, "σ", "neck noise"),
    ...unit(183, MIDDLE, "z", "neck"),
    funnel(212, 248, 26, 44),
    label(271, MIDDLE + 6, "y"),
  );
  return el("div", { className: "diagram" }, svg);
}

export class Diagram {
  constructor() {
    this.svg = shape("svg", { viewBox: "0 0 270 122", role: "img" });
    const caption = el("p", { className: "quiet" }, "z = μ + ε·σ. Without noise, z = μ.");
    this.node = el("div", { className: "diagram" }, this.svg, caption);
    this.drawn = "";
  }

  /**
   * @param {Network} network
   * @param {number} latentDim
   */
  draw({ inputShape, convolutional, outputs }, latentDim) {
    const input = inputShape.slice(-2).join("×");
    const trunk = convolutional ? "convolutions" : "dense";
    const story = `An input of ${input} goes through an encoder (${trunk}) to μ and σ, then to a z of width ${latentDim}, then through the head to ${outputs} outputs.`;
    if (story === this.drawn) return;
    this.drawn = story;
    const neck = heightOf(latentDim);
    const [mu, sigma] = [MIDDLE - neck / 2 - 2, MIDDLE + neck / 2 + 2];
    const wires = `M34 ${MIDDLE}H44 M104 ${MIDDLE}L134 ${mu}H146L178 ${MIDDLE} M104 ${MIDDLE}L134 ${sigma}H146L178 ${MIDDLE}H250`;
    const picture = shape("rect", { x: 4, y: MIDDLE - 15, width: 30, height: 30, rx: 2 });
    this.svg.setAttribute("aria-label", story);
    this.svg.replaceChildren(
      shape("path", { d: wires }),
      ...(inputShape.length > 1 ? [picture] : layer(28, MIDDLE, inputShape[0], "")),
      funnel(44, 104, 76, 46),
      ...layer(140, mu, latentDim, "neck"),
      ...layer(140, sigma, latentDim, "neck noise"),
      ...layer(184, MIDDLE, latentDim, "neck"),
      funnel(198, 238, neck, heightOf(outputs)),
      ...layer(252, MIDDLE, outputs, ""),
      label(154, mu - 4, "μ"),
      label(154, sigma + 11, "σ"),
      label(20, 104, "input"),
      label(20, 118, input),
      label(82, 104, "encoder"),
      label(82, 118, trunk),
      label(184, 104, "z"),
      label(184, 118, `${latentDim}-D`),
      label(236, 104, "head"),
      label(236, 118, `${outputs} outputs`),
    );
  }
}

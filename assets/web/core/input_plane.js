// For data with two inputs: the scene of the input plane, and the layers that only it has.

import { fromRuns } from "./arrays.js";
import { floats } from "./network.js";

/**
 * @typedef {object} Inputs gdvm/views/wire.py describes them.
 * @property {string} xy
 * @property {number[]} centre With `half`, the square in which the regions are known.
 * @property {number} half
 *
 * @typedef {{ inputs: Inputs, inputRegions?: number[] }} Regions
 *   The runs of the classes predicted on a grid over the square, row by row from the bottom.
 */

/** @type {WeakMap<object, any>} Each sent array, once it has been read. */
const decoded = new WeakMap();

/** @template T @param {object} sent @param {() => T} read @returns {T} */
function once(sent, read) {
  if (!decoded.has(sent)) decoded.set(sent, read());
  return decoded.get(sent);
}

/**
 * @param {{ inputs?: Inputs, centres: (xy: Float32Array) => Float32Array }} samples
 * @param {{ predicted: ArrayLike<number>, inputRegions?: number[] }} arm
 * @param {number} aspect The scatter's width over its height.
 */
export function inputScene(samples, { predicted, inputRegions }, aspect) {
  const { inputs } = samples;
  if (!inputs) return null;
  const xy = once(inputs, () => floats(inputs.xy));
  const [x, y] = inputs.centre;
  return {
    kind: "plane",
    title: inputRegions ? "Inputs" : "Inputs (no regions stored)",
    view: { x, y, half: inputs.half / Math.min(1, aspect) },
    xy,
    predicted,
    centres: samples.centres(xy),
    grid: inputRegions && once(inputRegions, () => stripes(fromRuns(inputRegions), inputs)),
  };
}

/**
 * The grid's cells, joined along each row.
 * @param {number[]} classes
 * @param {Inputs} inputs
 * @returns {Map<number, number[][]>} Each class's boxes, as [left, top, width, height].
 */
export function stripes(classes, { centre, half }) {
  const side = Math.sqrt(classes.length);
  const cell = (2 * half) / side;
  /** @type {Map<number, number[][]>} */
  const boxesOf = new Map([...new Set(classes)].map((k) => [k, []]));
  let start = 0;
  for (let end = 1; end <= classes.length; end++) {
    if (end % side && classes[end] === classes[start]) continue;
    const left = centre[0] - half + cell * (start % side);
    const top = centre[1] - half + cell * (Math.floor(start / side) + 1);
    boxesOf.get(classes[start])?.push([left, top, cell * (end - start), cell]);
    start = end;
  }
  return boxesOf;
}

/**
 * A layer of the scatter: the class that the whole network predicts at each input.
 * @param {CanvasRenderingContext2D} context
 * @param {object} picture
 * @param {Map<number, number[][]>} [picture.grid]
 * @param {{ scale: number, toPixel: (x: number, y: number) => number[] }} picture.camera
 * @param {{ groups: { colour: string }[] }} picture.samples
 */
export function inputRegions(context, { grid, camera, samples }) {
  context.globalAlpha = 0.18;
  for (const [k, boxes] of grid ?? []) {
    context.beginPath(); // One path for each class leaves no seams between its boxes.
    for (const [left, top, width, height] of boxes) {
      const [x, y] = camera.toPixel(left, top);
      context.rect(x, y, width * camera.scale, height * camera.scale);
    }
    context.fillStyle = samples.groups[k].colour;
    context.fill();
  }
}

/**
 * A layer of the scatter: which space it shows, where a panel has two.
 * @param {CanvasRenderingContext2D} context
 * @param {{ title?: string, theme: Record<string, string>, width: number }} picture
 */
export function spaceTitle(context, { title, theme, width }) {
  if (!title) return;
  Object.assign(context, { font: `600 12px ${theme.font}`, textAlign: "center" });
  context.fillText(title, width / 2, 10);
}

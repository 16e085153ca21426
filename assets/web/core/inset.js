// Another panel's whole field of view, drawn as a box at this panel's scale.

/** @import { Box } from "./name_places.js" */

/**
 * @typedef {object} Picture The part of a scatter's picture that the box needs.
 * @property {{ x: number, y: number, half: number, colour: string } | null} [inset]
 * @property {string} kind
 * @property {{ scale: number, toPixel: (x: number, y: number) => number[] }} camera
 * @property {number} width
 * @property {number} height
 */

/** @param {Picture} picture @returns {Box | null} */
function insetBox({ inset: other, kind, camera, width, height }) {
  if (!other) return null;
  const [x, y] = camera.toPixel(other.x, other.y);
  const tall = 2 * other.half * camera.scale;
  const wide = (tall * width) / height;
  const upright = kind === "strip" ? { top: 2, height: 8 } : { top: y - tall / 2, height: tall };
  return { left: x - wide / 2, width: wide, ...upright };
}

/**
 * The box's four lines, which would strike through a name.
 * @param {Picture} picture
 * @returns {Box[]}
 */
export function insetEdges(picture) {
  const box = insetBox(picture);
  if (!box) return [];
  return [
    ...[box.top, box.top + box.height].map((top) => ({ ...box, top, height: 1 })),
    ...[box.left, box.left + box.width].map((left) => ({ ...box, left, width: 1 })),
  ];
}

/**
 * A layer of the scatter.
 * @param {CanvasRenderingContext2D} context
 * @param {Picture} picture
 */
export function inset(context, picture) {
  const box = insetBox(picture);
  if (!box) return;
  Object.assign(context, { strokeStyle: picture.inset?.colour, lineWidth: 2 });
  context.strokeRect(box.left, box.top, box.width, box.height);
}

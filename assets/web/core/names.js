// The classes' names on a scatter. They stand beside the points, and are painted under them.

import { chartBoxes } from "./histograms.js";
import { insetEdges } from "./inset.js";
import { placeNames } from "./name_places.js";

/** @import { Box, Offset } from "./name_places.js" */

/**
 * @typedef {{ name: string, colour: string, plain?: boolean, faint?: boolean }} Tag
 * @typedef {Tag & { home: number[] }} HomedTag
 *
 * @typedef {object} Parts The part of a scatter's picture that the names read.
 * @property {string} kind
 * @property {Float32Array} centres
 * @property {Float32Array} pixels
 * @property {{ row: (at: number) => number }} camera
 * @property {{ tags: Tag[] }} samples
 * @property {string} [title]
 *
 * @typedef {Parts & import("./histograms.js").Picture & import("./inset.js").Picture} Picture
 */

const ONE_SPOT = 16; // Pixels within which all centres count as one.

/** @type {WeakMap<object, Map<string, Offset>>} Where each canvas last had its names. */
const offsetsOf = new WeakMap();

/**
 * The tags whose centres are in sight. A background lies everywhere, so it gets no name.
 * @param {Picture} picture
 * @returns {HomedTag[]}
 */
function tagsInSight({ samples, centres, camera, theme, width, height }) {
  const tags = samples.tags
    .map((tag, k) => ({ ...tag, home: camera.toPixel(centres[2 * k], centres[2 * k + 1]) }))
    .filter(({ plain, home: [x, y] }) => !plain && x > 0 && x < width && y > 0 && y < height);
  const home = tags[0]?.home;
  const isAtFirst = (/** @type {HomedTag} */ { home: [x, y] }) =>
    Math.hypot(x - home[0], y - home[1]) < ONE_SPOT;
  // Names set round a single spot would pass for clusters.
  if (tags.length > 1 && tags.every(isAtFirst)) {
    return [{ name: "all classes", colour: theme.text, home }];
  }
  return tags;
}

/**
 * The parts of a scatter that hold other text, or lines.
 * @param {Picture} picture
 * @returns {Box[]}
 */
function reservedBoxes(picture) {
  const { kind, title, width, height } = picture;
  const axes = [
    { left: 0, top: height - 16, width, height: 16 },
    { left: 0, top: 0, width: 20, height },
  ];
  return [
    ...Object.values(chartBoxes(picture)),
    ...insetEdges(picture),
    ...(kind === "map" ? [] : axes),
    ...(title ? [{ left: width / 2 - 30, top: 0, width: 60, height: 20 }] : []),
  ];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Picture["theme"]} theme
 * @param {HomedTag} tag
 * @param {Box} box
 * @param {number} size
 */
function paintName(context, theme, { name, colour, faint, home }, box, size) {
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  Object.assign(context, { strokeStyle: colour, globalAlpha: faint ? 0.4 : 1, lineWidth: 1.2 });
  context.beginPath();
  context.moveTo(home[0], home[1]);
  context.lineTo(x, y);
  context.stroke();
  context.beginPath();
  context.roundRect(box.left, box.top, box.width, box.height, 9);
  Object.assign(context, { fillStyle: theme.ground, globalAlpha: faint ? 0.75 : 1 });
  context.fill();
  context.lineWidth = size > 11 ? 2 : 1.2;
  if (!faint) context.stroke();
  context.font = `${faint ? "italic" : "600"} ${size}px ${theme.font}`;
  Object.assign(context, { fillStyle: theme.text, textAlign: "center" });
  context.fillText(name, x, y + 0.5);
}

/**
 * A layer of the scatter.
 * @param {CanvasRenderingContext2D} context
 * @param {Picture} picture
 */
export function names(context, picture) {
  const { kind, samples, camera, theme } = picture;
  const [size, height] = samples.tags.some(({ name }) => name.length > 2) ? [11, 15] : [13, 18];
  context.font = `600 ${size}px ${theme.font}`;
  const widthOf = (/** @type {Tag} */ { name }) => context.measureText(name).width + size - 2;
  if (kind === "strip") {
    // Each class has a row, with its name at the left. Where rows are too narrow, some go unnamed.
    const stride = Math.ceil(height / camera.row(1));
    for (const [k, tag] of samples.tags.entries()) {
      if (tag.faint || k % stride) continue;
      const y = camera.row(k + 0.5);
      const box = { left: 4, top: y - height / 2, width: widthOf(tag), height };
      paintName(context, theme, { ...tag, home: [4, y] }, box, size);
    }
    return;
  }
  const tags = tagsInSight(picture);
  const offsets = offsetsOf.get(context) ?? new Map();
  offsetsOf.set(context, offsets);
  const scatter = context.getTransform().e; // A slide has several on one canvas.
  const sized = tags.map((tag) => ({
    key: `${scatter} ${tag.name}`,
    home: tag.home,
    width: widthOf(tag),
    height,
  }));
  const boxes = placeNames(sized, { ...picture, reserved: reservedBoxes(picture) }, offsets);
  for (const [n, box] of boxes.entries()) if (box) paintName(context, theme, tags[n], box, size);
}

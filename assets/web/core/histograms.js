// Two small charts in a scatter's top corners: KL by dimension, and distances within and between
// classes. gdvm/views/histograms.py computes them from the whole latent space, whatever the view.

import { clamp, short } from "./numbers.js";

/**
 * @typedef {{ left: number, top: number, width: number, height: number }} Box
 *
 * @typedef {object} Picture The part of a scatter's picture that these charts read.
 * @property {ArrayLike<number> | null} [within] Thousandths of the pairs, by their distance.
 * @property {ArrayLike<number> | null} [between]
 * @property {ArrayLike<number> | null} [klByDimension] In nats, largest first.
 * @property {unknown} [poked]
 * @property {Record<string, string>} theme
 * @property {number} width
 * @property {number} height
 */

const LINE = 12; // The height of a line of text.
const [AXIS_LABELS, EDGE, LEAST_WIDTH] = [28, 4, 82]; // Pixels.
const LEAST_PEAK = 150; // Thousandths. Panels share this scale unless a bar outgrows it.
const LEAST_KL = 0.1; // Nats. A smaller scale would make a collapsed latent look busy.

/**
 * Where the charts stand. KL gives way to a tested input's answer, and to the distances if there
 * is room for only one chart.
 * @param {Picture} picture
 * @returns {{ distances?: Box, kl?: Box }}
 */
export function chartBoxes({ within, klByDimension, poked, width, height }) {
  if (width < LEAST_WIDTH + 2 * EDGE || height < 60) return {};
  const half = (width - 3 * EDGE) / 2;
  const size = {
    top: EDGE,
    width: clamp(half, LEAST_WIDTH, width < 400 ? 92 : 116),
    height: height < 240 ? 44 : 54,
  };
  const right = width - size.width - EDGE;
  const left = Math.min(AXIS_LABELS, right - size.width - EDGE);
  return {
    ...(within && { distances: { ...size, left: right } }),
    ...(klByDimension && !poked && half >= LEAST_WIDTH && { kl: { ...size, left } }),
  };
}

/**
 * The share of the two histograms that they have in common: 0 if all pairs within a class are
 * nearer than all pairs between classes, and 1 if the classes make no difference.
 * @param {ArrayLike<number>} within
 * @param {ArrayLike<number>} between
 */
export function overlap(within, between) {
  const common = Array.from(within, (share, bin) => Math.min(share, between[bin]));
  return Math.min(1, common.reduce((sum, share) => sum + share) / 1000);
}

/**
 * The path of bars that stand between a chart's two lines of text.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {ArrayLike<number>} values
 * @param {number} peak The value that fills the height.
 */
export function traceBars(context, { left, top, width, height }, values, peak) {
  const [floor, step] = [top + height - LINE, width / values.length];
  context.beginPath();
  context.moveTo(left, floor);
  for (let n = 0; n < values.length; n++) {
    const y = floor - ((height - 2 * LINE - 1) * values[n]) / peak;
    context.lineTo(left + n * step, y);
    context.lineTo(left + (n + 1) * step, y);
  }
  context.lineTo(left + width, floor);
  context.closePath();
}

/**
 * A chart's ground, its title, and the texts at both ends of its foot.
 * @param {CanvasRenderingContext2D} context
 * @param {Picture["theme"]} theme
 * @param {Box} box
 * @param {string[]} texts
 */
function frame(context, theme, { left, top, width, height }, [title, first, last]) {
  Object.assign(context, { fillStyle: theme.ground, globalAlpha: 0.75 });
  context.fillRect(left - 3, top - 1, width + 6, height + 2);
  Object.assign(context, { fillStyle: theme.text, globalAlpha: 0.9, textAlign: "left" });
  context.font = `${Math.min(11, width / 9.7)}px ${theme.font}`;
  context.fillText(title, left, top + LINE / 2);
  context.fillText(first, left, top + height - LINE / 2 + 1);
  context.textAlign = "right";
  context.fillText(last, left + width, top + height - LINE / 2 + 1);
}

/**
 * A layer of the scatter, under its points. Colours stand for classes, so these charts have none.
 * @param {CanvasRenderingContext2D} context
 * @param {Picture} picture
 */
export function histograms(context, picture) {
  const { within, between, klByDimension, theme } = picture;
  const { distances, kl } = chartBoxes(picture);
  if (distances && within && between) {
    const title = `Distance overlap ${Math.round(100 * overlap(within, between))}%`;
    frame(context, theme, distances, [title, "■ within", "□ between"]);
    const peak = Math.max(LEAST_PEAK, ...Array.from(within), ...Array.from(between));
    traceBars(context, distances, between, peak);
    context.stroke();
    traceBars(context, distances, within, peak);
    context.globalAlpha = 0.55;
    context.fill();
  }
  if (kl && klByDimension) {
    const largest = klByDimension[0];
    const nats = largest < 0.005 ? "0" : short(largest, 2);
    frame(context, theme, kl, ["KL by dimension", `largest: ${nats} nats`, ""]);
    traceBars(context, kl, klByDimension, Math.max(LEAST_KL, largest));
    context.globalAlpha = 0.55;
    context.fill();
    context.stroke();
  }
}

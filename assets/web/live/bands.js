// The bands that several seeds put around the curves. gdvm/views/luck.py computes them.

/** @typedef {number[][]} Band The lowest and the highest value at each frame. */
/** @typedef {Record<string, Band>[]} Bands Each arm's, by metric. */

/**
 * Each arm's band as far as the playhead. It is empty for an arm that lacks the metric.
 * @param {Bands | null} bands
 * @param {string} metric
 * @param {number} index The frame at the playhead.
 */
export function bandsUpTo(bands, metric, index) {
  return (bands ?? []).map((arm) => arm[metric]?.slice(0, index + 1) ?? []);
}

/**
 * The band's corners as [frame, value]: out along its top, and back along its bottom.
 * @param {Band} band
 */
export function outline(band) {
  const [bottom, top] = [0, 1].map((side) => band.map((ends, frame) => [frame, ends[side]]));
  return [...top, ...bottom.reverse()];
}

// Which moments of a run an animation shows, and for how long.

const QUICKEST = 80; // Milliseconds for a picture. Programs for slides lag on quicker GIFs.
const MOST_PICTURES = 200; // gdvm/export/gif.py takes no more.

/**
 * Evenly spaced places from 0 to `last`, with both ends.
 * @param {number} last @param {number} count
 */
export function spread(last, count) {
  return Array.from({ length: count }, (_, n) => (count > 1 ? (last * n) / (count - 1) : last));
}

/**
 * The playhead's positions for an animation that takes `seconds` to reach frame `last`.
 * @param {number} last @param {number} seconds
 */
export function positionsFor(last, seconds) {
  return spread(last, Math.min(MOST_PICTURES, Math.ceil((1000 * seconds) / QUICKEST) + 1));
}

/**
 * As many of the pictures as fit into `bytes`, evenly spaced, and always the last.
 * @template {{ size: number }} Picture
 * @param {Picture[]} pictures @param {number} bytes
 */
export function thinned(pictures, bytes) {
  for (let count = pictures.length; ; count--) {
    const kept = spread(pictures.length - 1, count).map((place) => pictures[Math.round(place)]);
    if (count === 1 || kept.reduce((sum, { size }) => sum + size, 0) <= bytes) return kept;
  }
}

// Breaking text into lines, and finding the largest type in which it fits a box.

export const LEADING = 1.2;
const SMALLEST = 9;

/** @typedef {(text: string, size: number) => number} Ruler A text's width at a size of type. */

/**
 * Each line takes as many parts as fit, and at least one.
 * @template Part
 * @param {Part[]} parts
 * @param {(line: Part[]) => boolean} fits
 * @returns {Part[][]}
 */
export function flow(parts, fits) {
  /** @type {Part[][]} */
  const lines = [];
  for (const part of parts) {
    const line = lines.at(-1);
    if (line && fits([...line, part])) line.push(part);
    else lines.push([part]);
  }
  return lines;
}

/**
 * A text of parts joined by " · " breaks between those, if each fits a line.
 * @param {string} text @param {number} width @param {number} size @param {Ruler} ruler
 */
export function wrap(text, width, size, ruler) {
  const gap = text.split(" · ").every((part) => ruler(part, size) <= width) ? " · " : " ";
  const parts = text.split(gap).filter(Boolean);
  const lines = flow(parts, (line) => ruler(line.join(gap), size) <= width);
  return lines.map((line) => line.join(gap));
}

/**
 * The largest whole size, up to `size`, at which `fits` holds.
 * @param {number} size @param {(size: number) => boolean} fits
 */
export function shrink(size, fits) {
  let tried = size;
  while (tried > SMALLEST && !fits(tried)) tried--;
  return tried;
}

/**
 * One size for all the texts that take turns in a box, so that an animation's type stays put.
 * @param {string[]} texts
 * @param {{ width: number, height: number, size: number }} box With the largest size wanted.
 * @param {Ruler} ruler
 */
export function sizeFor(texts, { width, height, size }, ruler) {
  return shrink(size, (tried) =>
    [...new Set(texts)].every((text) => {
      const lines = wrap(text, width, tried, ruler);
      const narrow = lines.every((line) => ruler(line, tried) <= width);
      return narrow && lines.length * tried * LEADING <= height;
    }),
  );
}

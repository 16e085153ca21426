// Arrays in the forms that gdvm/views/arrays.py sends.

import { bytes } from "./network.js";

/** @typedef {{ unit: number, shorts: string }} Shorts */

/**
 * @param {Shorts | Float32Array} sent A bundle's arrays have been unpacked already.
 * @returns {Float32Array}
 */
export function fromShorts(sent) {
  if (sent instanceof Float32Array) return sent;
  return new Float32Array(new Int16Array(bytes(sent.shorts).buffer)).map((n) => n * sent.unit);
}

/**
 * @param {number[]} runs A value, how many times it is repeated, the next value, and so on.
 * @returns {number[]}
 */
export function fromRuns(runs) {
  return runs.flatMap((value, i) => (i % 2 ? [] : Array(runs[i + 1]).fill(value)));
}

const TYPES = { int8: Int8Array, uint8: Uint8Array, int16: Int16Array, float32: Float32Array };

/** @param {{ type: keyof typeof TYPES, bytes: string } | Shorts} sent */
export function fromTyped(sent) {
  if ("shorts" in sent) return fromShorts(sent);
  return Float32Array.from(new TYPES[sent.type](bytes(sent.bytes).buffer));
}

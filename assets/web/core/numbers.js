// Round numbers, their spelling, and blending between frames.

export const mix = (from, to, t) => from + (to - from) * t;
export const mixScale = (from, to, t) => from * (to / from) ** t;
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
export const hundredths = (value) => Number(value.toFixed(2)).toFixed(2).replace("-", "−");
export const percent = (share) => `${(100 * share).toFixed(1)}%`;

export function mixAll(from, to, t) {
  if (!from || from === to || t === 0) return from;
  const mixed = new Float32Array(from.length);
  for (let i = 0; i < mixed.length; i++) mixed[i] = from[i] + (to[i] - from[i]) * t;
  return mixed;
}

// The smallest of 1, 2, 5, 10, … (or other `rungs`, at any power of ten) that reaches `value`.
export function roundUp(value, rungs = [1, 2, 5, 10]) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * rungs.find((rung) => rung * power >= value * (1 - 1e-9));
}

export function ticks(low, high, count) {
  const gap = roundUp((high - low) / count);
  const first = Math.ceil(low / gap - 1e-9);
  const length = clamp(Math.floor(high / gap + 1e-9) - first + 1, 0, 50);
  return Array.from({ length }, (_, i) => (first + i) * gap);
}

export function short(value, digits = 3) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  const text = size && (size >= 1e5 || size < 1e-3) ? rounded.toExponential() : String(rounded);
  return text.replace("e+", "e").replaceAll("-", "−");
}

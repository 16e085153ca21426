// The held-out points: their classes, the marker of each class, and their images.

import { el } from "./dom.js";

export const MARKER = 10;

// Corners, turn and radius. Shape repeats what colour says, for those who cannot rely on it.
const SHAPES = [[24, 0, 2.7], [3, 0, 3.9], [4, 0.125, 3.3], [4, 0, 3.5], [3, 0.5, 3.9]];

function marker(colour, [corners, turn, radius]) {
  const side = Math.round(MARKER * devicePixelRatio);
  const canvas = el("canvas", { width: side, height: side });
  const context = canvas.getContext("2d");
  context.scale(side / MARKER, side / MARKER);
  for (let i = 0; i < corners; i++) {
    const angle = 2 * Math.PI * (i / corners + turn);
    context.lineTo(MARKER / 2 + radius * Math.sin(angle), MARKER / 2 - radius * Math.cos(angle));
  }
  context.closePath();
  context.fillStyle = `${colour}e0`;
  context.fill();
  context.strokeStyle = "#80808060"; // Keeps the palest and the darkest visible on either ground.
  context.lineWidth = 0.7;
  context.stroke();
  return canvas;
}

export class Samples {
  constructor(api, data, onImages) {
    Object.assign(this, data);
    this.colours = data.classes.map((_, k) => data.colours[k % data.colours.length]);
    this.markers = this.colours.map((colour, k) => marker(colour, SHAPES[k % SHAPES.length]));
    this.sheet = el("img", { onload: onImages, src: `${api}/data/${encodeURIComponent(data.name)}/thumbnails.png` });
  }

  drawImage(context, index, x, y, size) {
    const side = this.sheet.naturalWidth / this.sheetColumns;
    if (!side) return;
    const [column, row] = [index % this.sheetColumns, Math.floor(index / this.sheetColumns)];
    context.drawImage(this.sheet, column * side, row * side, side, side, x, y, size, size);
  }

  describe(index, predicted) {
    const label = this.labels[index];
    const verdict = predicted[index] === label ? "right" : `taken for ${this.classes[predicted[index]]}`;
    return `${this.classes[label]}, ${verdict}`;
  }

  // The median x and y of each class, or NaN for a class with no point.
  centres(xy) {
    const lists = this.classes.flatMap(() => [[], []]);
    for (let i = 0; i < xy.length; i++) lists[2 * this.labels[i >> 1] + (i & 1)].push(xy[i]);
    return Float32Array.from(lists, (list) => Float32Array.from(list).sort()[list.length >> 1]);
  }
}

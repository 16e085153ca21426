// The held-out points: the groups that they are drawn in, their images, and what to say of them.
// These are multi-class points; multilabel.js and zeroshot.js change what differs for theirs.

import { el } from "./dom.js";
import { decisionCells } from "./geometry.js";
import { percent, short } from "./numbers.js";

export const MARKER = 10;
export const CLOUDS = 60; // More ellipses would hide the points.

// Corners, turn and radius. Shape repeats what colour says, for those who cannot rely on it.
const SHAPES = [[24, 0, 2.7], [3, 0, 3.9], [4, 0.125, 3.3], [4, 0, 3.5], [3, 0.5, 3.9]];
const DOT = [24, 0, 2.1];

function marker(colour, [corners, turn, radius], opacity, ratio) {
  const side = Math.round(MARKER * ratio);
  const canvas = el("canvas", { width: side, height: side });
  // An SVG takes the shape from here, and not the pixels.
  canvas.redraw = (context) => {
    context.scale(side / MARKER, side / MARKER);
    for (let i = 0; i < corners; i++) {
      const angle = 2 * Math.PI * (i / corners + turn);
      context.lineTo(MARKER / 2 + radius * Math.sin(angle), MARKER / 2 - radius * Math.cos(angle));
    }
    context.closePath();
    context.fillStyle = colour + opacity;
    context.fill();
    context.strokeStyle = "#80808060"; // Keeps the palest and the darkest visible on either ground.
    context.lineWidth = 0.7;
    context.stroke();
  };
  canvas.redraw(canvas.getContext("2d"));
  return canvas;
}

// Points that are drawn alike. Without a `shape` they are small and pale, as a background.
export function group(name, colour, shape) {
  const plain = shape === undefined;
  const [form, opacity] = plain ? [DOT, "58"] : [SHAPES[shape % SHAPES.length], "e0"];
  const drawn = {};
  return { name, colour, plain, marker: (ratio) => (drawn[ratio] ??= marker(colour, form, opacity, ratio)) };
}

export class Samples {
  // `onImages` is called once the images have arrived. Feature vectors have none.
  constructor(run, sheet, onImages) {
    Object.assign(this, run.data);
    this.sheet = this.sheetColumns && sheet ? el("img", { onload: onImages, src: sheet }) : null;
    this.arrange();
  }

  arrange() {
    this.regroup(this.classes.map((name, k) => group(name, this.colours[k % this.colours.length], k)), this.labels);
  }

  // Point i is in `groups[groupOf[i]]`. A tag names some points, at their centre.
  regroup(groups, groupOf) {
    const all = [...groupOf.keys()];
    const [back, front] = [true, false].map((plain) => all.filter((i) => groups[groupOf[i]].plain === plain));
    const tags = groups.map((one, k) => ({ ...one, members: all.filter((i) => groupOf[i] === k) }));
    // The first points cover the classes evenly.
    Object.assign(this, { groups, groupOf, tags, order: [...back, ...front], clouded: front.slice(0, CLOUDS), known: new WeakMap() });
  }

  colour(index) {
    return this.groups[this.groupOf[index]].colour;
  }

  // The median x and y of each tag's points, or NaN for a tag with none.
  centres(xy) {
    if (!this.known.has(xy)) {
      const medians = this.tags.flatMap(({ members }) => {
        const drawn = members.filter((i) => 2 * i < xy.length);
        return [0, 1].map((axis) => Float32Array.from(drawn, (i) => xy[2 * i + axis]).sort()[drawn.length >> 1]);
      });
      this.known.set(xy, Float32Array.from(medians));
    }
    return this.known.get(xy);
  }

  drawImage(context, index, x, y, size) {
    const side = this.sheet?.naturalWidth / this.sheetColumns;
    if (!side) return;
    const [column, row] = [index % this.sheetColumns, Math.floor(index / this.sheetColumns)];
    context.drawImage(this.sheet, column * side, row * side, side, side, x, y, size, size);
  }

  // Labels or predictions, as the server sends them.
  read(sent) {
    return sent;
  }

  // The polygons to shade within `bounds`, each with its colour.
  regions(head, bounds) {
    return decisionCells(head, bounds).map((cell, k) => [cell, this.groups[k].colour]);
  }

  truth(index) {
    return this.classes[this.labels[index]];
  }

  isScored() {
    return true;
  }

  isRight(index, predicted) {
    return predicted[index] === this.labels[index];
  }

  verdict(index, predicted) {
    return this.isRight(index, predicted) ? "right" : `taken for ${this.classes[predicted[index]]}`;
  }

  // Lines on one point.
  describe(index, predicted) {
    return [`${this.truth(index)}, ${this.verdict(index, predicted)}`];
  }

  // Half a panel's least height. The prior's circle always fits, and a collapse looks like one.
  get smallestView() {
    return 2.5;
  }

  get confidenceName() {
    return "confidence";
  }

  get scoreName() {
    return this.scoreTitle ?? "accuracy";
  }

  testScores(test, separation) {
    return `Test set: ${percent(test.accuracy)}, ${separation}, loss ${short(test.loss)}`;
  }

  // What the Lab adds, at a frame, to the line on the colours.
  remark() {
    return "";
  }

  // The key's entries on what only this task has.
  legend(run) {
    return [run.latentDim > 2 ? "No decision regions above 2-D" : "Shading: the predicted class"];
  }
}

// A square to draw in. It reports strokes, not pixels, so the server can choose the pen's width.

import { el } from "../core/dom.js";

const SIDE = 200;

export class Pad {
  // `begun` is called when the pen goes down, `changed(strokes)` when it lifts or the pad is cleared.
  // `moved(strokes)` is called while the pen moves.
  constructor(begun, changed, moved = (_) => {}) {
    Object.assign(this, { changed, moved, strokes: [], stroke: null });
    const side = SIDE * devicePixelRatio;
    this.canvas = el("canvas", { className: "pad", width: side, height: side, role: "img", ariaLabel: "Draw a digit here" });
    Object.assign(this.canvas, {
      onpointerdown: (event) => {
        if (event.button !== 0) return;
        this.canvas.setPointerCapture(event.pointerId);
        this.strokes.push((this.stroke = []));
        this.extend(event);
        begun();
      },
      onpointermove: (event) => this.stroke && this.extend(event),
      onpointerup: () => this.lift(),
      onpointercancel: () => this.lift(),
    });
    this.paint();
  }

  extend({ offsetX, offsetY }) {
    const point = [offsetX, offsetY].map((value) => Math.round(Math.min(Math.max((value * SIDE) / this.canvas.clientWidth, 0), SIDE)));
    if (String(point) !== String(this.stroke.at(-1))) this.stroke.push(point);
    this.paint();
    this.moved(this.strokes);
  }

  lift() {
    if (this.stroke) this.changed(this.strokes);
    this.stroke = null;
  }

  wipe() {
    this.strokes = [];
    this.paint();
  }

  clear() {
    this.wipe();
    this.changed(this.strokes);
  }

  paint() {
    const context = this.canvas.getContext("2d");
    context.reset();
    context.scale(this.canvas.width / SIDE, this.canvas.width / SIDE);
    Object.assign(context, { strokeStyle: "#fff", fillStyle: "#aaa", lineWidth: 16, lineCap: "round", lineJoin: "round" });
    Object.assign(context, { font: "16px sans-serif", textAlign: "center" });
    if (!this.strokes.length) context.fillText("Draw a digit", SIDE / 2, SIDE / 2 + 5);
    for (const stroke of this.strokes) {
      context.beginPath();
      context.moveTo(stroke[0][0] + 0.01, stroke[0][1]); // A dot needs some length.
      for (const [x, y] of stroke) context.lineTo(x, y);
      context.stroke();
    }
  }
}

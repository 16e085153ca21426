// The information plane: each arm's rate against its distortion, up to the playhead.

import { el, Surface, setText } from "../core/dom.js";
import { clamp, hundredths, roundUp, short, ticks } from "../core/numbers.js";
import { trace } from "../core/paint.js";

/**
 * @typedef {object} Curve The landscape's GDVMs, from the weakest β to the strongest.
 * @property {{ beta: number, rate: number, distortion: number }[]} points
 * @property {string} caption
 * @property {boolean} fits Whether it was trained with the settings of the run on screen.
 *
 * @typedef {{ entropy: number, examples: number, curve: Curve | null }} Plane See gdvm/views/information_plane.py.
 * @typedef {{ rate: number, distortion: number }} Place Without noise, the rate is Infinity.
 * @typedef {{ x: (rate: number) => number, y: (distortion: number) => number, right: number, bottom: number }} Axes
 * @typedef {CanvasRenderingContext2D} Context
 */

const [LEFT, RIGHT, TOP, BOTTOM] = [30, 26, 20, 32]; // The right margin holds the infinite rate.
const RUNGS = [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10];
const WIDEST = 12; // A rate above this multiple of H(y) is off the chart, which keeps the bound visible.

/**
 * Arm k's places up to a frame. Without noise z is μ, so the distortion is the held-out loss.
 * @param {any} reel @param {number} k @param {number} index
 * @returns {Place[]}
 */
export function placesOf(reel, k, index) {
  return reel.frames.slice(0, index + 1).flatMap((/** @type {any} */ frame) => {
    const { rate = Infinity, distortion } = frame.arms[k]?.metrics ?? {};
    return distortion === undefined ? [] : [{ rate, distortion }];
  });
}

/** The ends of the two axes. @param {Plane} plane @param {Place[][]} paths Each arm's. */
export function extent({ entropy, curve }, paths) {
  const farthest = paths.map((path) => Math.max(...path.map(({ rate }) => rate)));
  const rates = [...farthest, ...(curve?.points ?? []).map(({ rate }) => rate)];
  const rate = Math.max(2 * entropy, ...rates.filter((other) => other <= WIDEST * entropy));
  const distortion = Math.max(entropy, ...paths.flat().map((place) => place.distortion));
  return {
    rate: roundUp(rate, RUNGS),
    distortion: roundUp(1.05 * Math.min(distortion, 2 * entropy), RUNGS),
  };
}

/** @param {Context} context @param {Axes} axes @param {Place} most */
function drawAxes(context, { x, y, right, bottom }, most) {
  context.textAlign = "right";
  for (const value of ticks(0, most.distortion, bottom < 150 ? 3 : 6)) {
    context.globalAlpha = 0.12;
    context.fillRect(LEFT, Math.round(y(value)), right - LEFT, 1);
    context.globalAlpha = 0.8;
    context.fillText(short(value), LEFT - 4, y(value));
  }
  context.textAlign = "center";
  for (const value of ticks(0, most.rate, 5)) context.fillText(short(value), x(value), bottom + 10);
  context.fillText("∞", x(Infinity), bottom + 10);
  context.fillText("Rate R: mean KL, in nats", (LEFT + right) / 2, bottom + 24);
  context.textAlign = "left";
  context.fillText("Distortion D: cross-entropy, z sampled", 2, 7);
}

/** No network gets below the line. @param {Context} context @param {Axes} axes @param {number} entropy */
function drawBound(context, { x, y, right }, entropy) {
  const ends = [
    [x(0), y(entropy)],
    [x(entropy), y(0)],
  ];
  context.globalAlpha = 0.12;
  trace(context, [...ends, [x(0), y(0)]]);
  context.fill();
  context.globalAlpha = 0.8;
  context.setLineDash([4, 3]);
  trace(context, ends);
  context.stroke();
  const [label, baseline] = ["R + D = H(y)", TOP + 10];
  const left = right - context.measureText(label).width;
  trace(context, [
    [left - 22, baseline],
    [left - 4, baseline],
  ]);
  context.stroke();
  context.setLineDash([]);
  context.fillText(label, left, baseline);
}

/** @param {Context} context @param {Axes} axes @param {Curve} curve */
function drawCurve(context, { x, y, right }, { points, fits }) {
  const path = points.map(({ rate, distortion }) => [x(rate), y(distortion)]);
  context.globalAlpha = fits ? 0.55 : 0.3;
  trace(context, path);
  context.stroke();
  context.globalAlpha = fits ? 0.8 : 0.5;
  /** @type {number[][]} */
  const labelled = [];
  for (const [n, [left, top]] of path.entries()) {
    context.beginPath();
    context.arc(left, top, 2.5, 0, 2 * Math.PI);
    context.fill();
    if (labelled.some(([a, b]) => Math.abs(a - left) < 44 && Math.abs(b - top) < 15)) continue;
    labelled.push([left, top]);
    context.fillText(`β ${short(points[n].beta)}`, Math.min(left + 4, right - 36), top - 8);
  }
}

/** @param {Context} context @param {Axes} axes @param {Place[]} places @param {string} colour */
function drawArm(context, { x, y }, places, colour) {
  const path = places.map(({ rate, distortion }) => [x(rate), y(distortion)]);
  const [left, top] = path[path.length - 1];
  Object.assign(context, {
    strokeStyle: colour,
    fillStyle: colour,
    lineWidth: 2,
    globalAlpha: 0.6,
  });
  trace(context, path);
  context.stroke();
  context.globalAlpha = 1;
  context.beginPath();
  context.arc(left, top, 5, 0, 2 * Math.PI);
  context.fill();
}

/** @param {Place | undefined} place @param {Place} most The ends of the axes. */
function inWords(place, most) {
  if (!place) return "not measured";
  const hasRate = Number.isFinite(place.rate);
  const isBeyond = (hasRate && place.rate > most.rate) || place.distortion > most.distortion;
  const rate = hasRate ? hundredths(place.rate) : "∞";
  return `R = ${rate}, D = ${hundredths(place.distortion)}${isBeyond ? " (off the chart)" : ""}`;
}

export class InformationPlane {
  static key = "information";
  static title = "Information plane";

  /** @param {any} reel */
  static isOffered(reel) {
    return Boolean(reel.run.information);
  }

  /** @param {any} player */
  constructor(player) {
    this.player = player;
    /** @type {any} */
    this.surface = new Surface(() => player.refresh());
    Object.assign(this.surface.canvas, { role: "img", ariaLabel: "Rate against distortion" });
    this.arms = el("div", { className: "by-arm" });
    this.notes = el("p", { className: "quiet" });
    const words = el("div", { className: "words" }, this.arms, this.notes);
    this.node = el("div", { className: "information" }, this.surface.stage, words);
  }

  /** @param {any} reel @param {number} index */
  describe(reel, index) {
    /** @type {{ arms: { name: string, colour: string }[], information: Plane }} */
    const { arms, information: plane } = reel.run;
    const places = arms.map((_, k) => placesOf(reel, k, index));
    // The axes fit the frames still to be played too, so that they hold still.
    const wholePaths = arms.map((_, k) => placesOf(reel, k, reel.frames.length));
    const most = extent(plane, wholePaths);
    const lines = arms.map(({ name, colour }, k) =>
      el("p", { "--arm": colour }, el("b", {}, `${name}:`), ` ${inWords(places[k].at(-1), most)}`),
    );
    this.arms.replaceChildren(...lines);
    const notes = [
      `Measured on ${plane.examples.toLocaleString("en")} held-out examples, whose H(y) is ${hundredths(plane.entropy)} nats.`,
      "No network can reach the shaded corner.",
      places.some((path) => path[0]?.rate === Infinity) &&
        "A network without noise has no finite rate: its z is a single point, whose KL from the prior is infinite.",
      plane.curve?.caption,
    ];
    setText(this.notes, notes.filter(Boolean).join(" "));
    this.draw(plane, most, places, arms);
  }

  /** @param {Plane} plane @param {Place} most @param {Place[][]} places @param {{ colour: string }[]} arms */
  draw(plane, most, places, arms) {
    const { theme } = this.player.shared;
    /** @type {Context | null} */
    const context = this.surface.begin(theme);
    if (!context) return;
    const [right, bottom] = [this.surface.width - RIGHT, this.surface.height - BOTTOM];
    /** @type {Axes} A place beyond an axis is drawn at its end. */
    const axes = {
      x: (rate) =>
        rate === Infinity ? right + 18 : LEFT + clamp(rate / most.rate, 0, 1) * (right - LEFT),
      y: (distortion) => bottom - clamp(distortion / most.distortion, 0, 1) * (bottom - TOP),
      right,
      bottom,
    };
    Object.assign(context, {
      font: `11px ${theme.font}`,
      textBaseline: "middle",
      lineJoin: "round",
    });
    drawAxes(context, axes, most);
    drawBound(context, axes, plane.entropy);
    if (plane.curve) drawCurve(context, axes, plane.curve);
    for (const [k, { colour }] of arms.entries()) {
      if (places[k].length) drawArm(context, axes, places[k], colour);
    }
  }

  destroy() {
    this.surface.destroy();
  }
}

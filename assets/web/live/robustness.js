// Robustness: all points move as noise, rotation or an attack grows, beside each arm's score.

import { el, Surface, setText } from "../core/dom.js";
import { clamp, mixAll, percent, short, ticks } from "../core/numbers.js";
import { trace } from "../core/paint.js";
import { inPlane } from "./class_plane.js";
import { ProbeStatus } from "./probes.js";

/** @import { Probed } from "./probes.js" */

const [LEFT, RIGHT, TOP, BOTTOM] = [34, 12, 20, 18];
const GLIDE = 160; // Milliseconds from one strength to the next.
const TITLES = { noise: "Noise", rotation: "Rotation", attack: "Adversarial attack" };
/** @type {Record<string, string>} */
const NOTES = {
  noise: "Gaussian noise, in standard deviations of the data.",
  rotation: "Every input is turned clockwise.",
  attack:
    "PGD moves each pixel or feature by at most ε of its range, to fool each network in turn.",
};

/** The index of the strength that is nearest to a link's. @param {number[]} strengths @param {number} wanted */
export function nearestStop(strengths, wanted) {
  const gaps = strengths.map((strength) => Math.abs(strength - wanted));
  return gaps.indexOf(Math.min(...gaps));
}

/**
 * How far the points have moved, at a stop or between two.
 * @param {Probed} probed See gdvm/probing/robustness.py.
 * @param {string} part
 * @param {number} position
 * @returns {Float32Array}
 */
export function movesAt({ arrays, record }, part, position) {
  const [from, to] = [Math.floor(position), Math.ceil(position)].map((n) =>
    arrays[`${part}_${n}`].map((steps) => steps * record.units[n][part]),
  );
  return mixAll(from, to, position % 1);
}

/** @param {Float32Array} xy @param {Float32Array} moves */
const moved = (xy, moves) => xy.map((value, i) => value + moves[i]);

/** @param {Probed} probed @param {number} stop */
function spell({ record }, stop) {
  return record.wording.replace("{}", short(record.strengths[stop]));
}

/** @param {any} reel @param {string} name */
function applies({ probes, samples }, name) {
  if (name === "attack" && samples.task !== "multiclass") return false;
  if (name === "rotation" && !(samples.sheetColumns || samples.inputs)) return false;
  return probes.has(name);
}

export class Robustness {
  static key = "robustness";
  static title = "Robustness";
  static settings = { perturb: "noise", strength: 0 };
  static isAboutTheEnd = true;

  /** @param {any} reel */
  static isOffered(reel) {
    return Object.keys(TITLES).some((name) => applies(reel, name));
  }

  /** @param {any} player */
  constructor(player) {
    this.player = player;
    /** @type {(Probed | null)[]} */
    this.arms = [];
    /** The index of the chosen strength. */
    this.stop = 0;
    /** @type {number | null} Where the slider is held. The link changes when it is let go. */
    this.held = null;
    this.glide = { from: 0, began: 0 };
    this.calm = matchMedia("(prefers-reduced-motion: reduce)");

    const options = Object.entries(TITLES).map(([value, title]) => el("option", { value }, title));
    /** @type {HTMLSelectElement} */
    this.menu = el("select", { ariaLabel: "How the inputs are altered" }, ...options);
    this.menu.onchange = () => this.choose({ perturb: this.menu.value, strength: 0 });
    /** @type {HTMLInputElement} */
    this.slider = el("input", { type: "range", ariaLabel: "Strength", value: 0, max: 8 });
    this.slider.oninput = () => {
      this.held = this.slider.valueAsNumber;
      player.panes.goToEnd();
    };
    this.slider.onchange = () => {
      const strengths = this.arms.find(Boolean)?.record.strengths;
      this.choose({ strength: strengths?.[this.slider.valueAsNumber] ?? 0 });
    };
    this.strength = el("b");
    /** @type {HTMLCanvasElement} */
    this.example = el("canvas", { role: "img", ariaLabel: "One of the altered inputs" });
    const choice = el("p", {}, this.menu, this.strength);
    const controls = el("div", { className: "strength" }, choice, this.slider, this.example);

    /** @type {any} */
    this.surface = new Surface(() => player.refresh());
    Object.assign(this.surface.canvas, { role: "img", ariaLabel: "The score at each strength" });
    this.status = new ProbeStatus(player);
    this.notes = el("p", { className: "quiet" });
    const words = el("div", { className: "words" }, controls, this.status.node, this.notes);
    this.node = el("div", { className: "robustness" }, words, this.surface.stage);
  }

  /** @param {Record<string, unknown>} settings */
  choose(settings) {
    const { panes } = this.player;
    this.held = null;
    for (const [name, value] of Object.entries(settings)) panes.choose(name, value);
    panes.goToEnd();
  }

  /** Where the points are on their way to the chosen stop. */
  get position() {
    const { from, began } = this.glide;
    const share = this.calm.matches ? 1 : clamp((performance.now() - began) / GLIDE, 0, 1);
    return share < 1 ? from + (this.stop - from) * share : this.stop;
  }

  describe() {
    const { reel, panes } = this.player;
    const offered = Object.keys(TITLES).filter((name) => applies(reel, name));
    const name = offered.includes(panes.settings.perturb) ? panes.settings.perturb : offered[0];
    for (const option of this.menu.options) option.disabled = !offered.includes(option.value);
    if (this.menu.value !== name) this.menu.value = name;
    const track = reel.probes.track(name);
    this.arms = track.arms;
    this.status.show(track);

    const last = this.arms.findLast(Boolean);
    const strengths = last?.record.strengths ?? [0];
    const stop = this.held ?? nearestStop(strengths, panes.settings.strength);
    if (stop !== this.stop) this.glide = { from: this.position, began: performance.now() };
    this.stop = stop;
    this.slider.disabled = !last;
    if (last) Object.assign(this.slider, { max: strengths.length - 1, valueAsNumber: stop });
    this.slider.ariaValueText = last ? spell(last, stop) : "";
    setText(this.strength, this.slider.ariaValueText ?? "");
    const onMap = this.arms.some((_, k) => reel.map(k, reel.frames.length - 1));
    const remark = onMap ? " t-SNE and UMAP cannot place new inputs: choose the plane or PCA." : "";
    setText(this.notes, NOTES[name] + remark);
    this.drawExample(last);
    this.drawChart(reel, strengths);
  }

  /** The attack's example is the one that fools the last panel's network. @param {Probed | null} [probed] */
  drawExample(probed) {
    const colours =
      probed?.arrays[`example_${Math.min(this.stop, probed.record.scores.length - 1)}`];
    this.example.hidden = !colours;
    if (!probed || !colours) return;
    const width = probed.record.exampleWidth;
    const image = new ImageData(width, colours.length / 3 / width);
    image.data.fill(255);
    for (const [i, level] of colours.entries()) image.data[i + Math.floor(i / 3)] = level;
    Object.assign(this.example, { width, height: image.height });
    this.example.getContext("2d")?.putImageData(image, 0, 0);
  }

  /** @param {any} reel @param {number[]} strengths */
  drawChart({ run, samples }, strengths) {
    const { theme } = this.player.shared;
    /** @type {CanvasRenderingContext2D | null} */
    const context = this.surface.begin(theme);
    if (!context) return;
    const [right, bottom] = [this.surface.width - RIGHT, this.surface.height - BOTTOM];
    const strongest = strengths.at(-1) || 1;
    const x = (/** @type {number} */ strength) => LEFT + (strength / strongest) * (right - LEFT);
    const y = (/** @type {number} */ score) => bottom - score * (bottom - TOP);
    Object.assign(context, { font: `11px ${theme.font}`, textBaseline: "middle" });
    context.textAlign = "left";
    context.fillText(`Held-out ${samples.scoreName} by strength`, 2, 7);
    context.textAlign = "right";
    for (const score of ticks(0, 1, bottom < 150 ? 2 : 5)) {
      context.globalAlpha = 0.12;
      context.fillRect(LEFT, Math.round(y(score)), right - LEFT, 1);
      context.globalAlpha = 0.8;
      context.fillText(`${Math.round(100 * score)}%`, LEFT - 4, y(score));
    }
    if (strengths.length < 2) return;
    context.textAlign = "center";
    for (const tick of ticks(0, strongest, 5)) context.fillText(short(tick), x(tick), bottom + 11);
    context.globalAlpha = 0.5;
    context.fillRect(Math.round(x(strengths[this.stop])), TOP, 1, bottom - TOP);
    Object.assign(context, { globalAlpha: 1, lineWidth: 2, lineJoin: "round" });
    for (const [k, probed] of this.arms.entries()) {
      /** @type {number[]} */
      const scores = probed?.record.scores ?? [];
      const path = scores.map((score, n) => [x(strengths[n]), y(score)]);
      context.fillStyle = context.strokeStyle = run.arms[k].colour;
      trace(context, path);
      context.stroke();
      for (const [n, [left, top]] of path.entries()) {
        context.beginPath();
        context.arc(left, top, n === this.stop ? 4.5 : 2, 0, 2 * Math.PI);
        context.fill();
      }
    }
  }

  /** Move panel k's points, as far as its arm has been computed. @param {any} scene @param {number} k */
  decorate(scene, k) {
    const { reel, panes, panels } = this.player;
    const probed = this.arms[k];
    if (this.position !== this.stop) this.player.refresh();
    if (!probed || !panes.isAtEnd) return;
    const { samples } = reel;
    const { scores, predicted } = probed.record;
    const position = Math.min(this.position, scores.length - 1);
    if (!position) return;
    const stop = Math.round(position);
    const score = `${samples.scoreName} ${percent(scores[stop])} at ${spell(probed, stop)}`;
    setText(panels.list[k].scores, score);
    if (scene.kind === "map") return;
    const moves = scene.planeAxes
      ? inPlane(movesAt(probed, "span_moves", position), scene.planeAxes)
      : movesAt(probed, "moves", position);
    const xy = moved(scene.xy, moves);
    // The ellipses, the small charts and any tint are those of the unaltered inputs.
    const outdated = { covariance: null, within: null, klByDimension: null, tint: undefined };
    const answers = { predicted: samples.read(predicted[stop]) };
    Object.assign(scene, { xy, centres: samples.centres(xy) }, outdated, answers);
    if (scene.inputs) {
      const inputs = moved(scene.inputs.xy, movesAt(probed, "input_moves", position));
      Object.assign(
        scene.inputs,
        { xy: inputs, centres: samples.centres(inputs), tint: undefined },
        answers,
      );
    }
  }

  destroy() {
    this.surface.destroy();
  }
}

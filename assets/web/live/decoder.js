// The decoder probe's pane: an example beside its reconstruction by each arm, and pointing at z.

import { el, setText } from "../core/dom.js";
import { clamp, percent } from "../core/numbers.js";
import { DecodedPanel } from "./decoded_panel.js";
import { ProbeStatus } from "./probes.js";

/** @import { Probed } from "./probes.js" */

const KEY_STEP = 10; // Pixels by which an arrow key moves the pointer.
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** An image with two lines under it. */
class Tile {
  constructor() {
    /** @type {HTMLCanvasElement} */
    this.canvas = el("canvas", { role: "img" });
    this.name = el("b");
    this.detail = el("span");
    this.node = el("figure", {}, this.canvas, el("figcaption", {}, this.name, this.detail));
  }

  /** @param {string} name @param {string} detail @param {string} colour */
  label(name, detail, colour) {
    setText(this.name, name);
    setText(this.detail, detail);
    this.canvas.ariaLabel = name;
    this.node.style.setProperty("--arm", colour);
  }

  /** The cleared context, at the image's own size. @param {number} width @param {number} height */
  begin(width, height) {
    const { canvas } = this;
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.clearRect(0, 0, width, height);
    return context;
  }
}

/** @param {any} record Any arm's. @param {boolean} hasImages */
function explanation({ values, examples, shape }, hasImages) {
  const input = shape.length === 3 ? "image" : "vector";
  const sentences = [
    `This decoder is a probe, and no part of GDVM. The same small network was fitted to each frozen z, on ${examples.toLocaleString("en")} examples of the training data.`,
    `Its squared error is taken over all held-out examples. The mean ${input} would give 100%`,
  ];
  const classMean = values.class_mean_error;
  const ending =
    classMean === undefined ? "." : `, and the mean of the true class ${percent(classMean)}.`;
  const noPicture =
    input === "vector" ? " Vectors have no picture." : " Its images were not published.";
  return sentences.join(" ") + ending + (hasImages ? "" : noPicture);
}

/** @param {any} reel */
function howToPoint(reel) {
  const last = reel.frames.length - 1;
  const arms = [...reel.run.arms.keys()];
  if (arms.some((k) => reel.map(k, last))) {
    return "Point at a panel. On a t-SNE or UMAP, the nearest point is decoded.";
  }
  return reel.maps.mapped.includes(true)
    ? "Point at a panel to decode that place of the plane. The images here use every dimension of μ."
    : "Point at a panel, or use the arrow keys there, to decode that z.";
}

export class Decoder {
  static key = "decoder";
  static title = "Decoder: what z keeps";
  static settings = { grid: false, example: 0 };
  static isAboutTheEnd = true;

  /** @param {any} reel */
  static isOffered(reel) {
    return reel.probes.has("decoder");
  }

  /** @param {any} player */
  constructor(player) {
    this.player = player;
    /** @type {WeakMap<Probed, DecodedPanel>} */
    this.decoded = new WeakMap();
    /** @type {{ k: number, place: number[] } | null} The panel and the pixel that are pointed at. */
    this.pointer = null;
    /** @type {Tile[]} The example's, then each arm's. */
    this.tiles = [];
    this.row = el("div", { className: "tiles" });
    this.status = new ProbeStatus(player);
    this.grid = el("input", { type: "checkbox" });
    this.grid.onchange = () => this.choose("grid", this.grid.checked);
    const next = el("button", { onclick: () => this.nextExample() }, "Next example");
    next.title = "Or click any point in a panel";
    const gridLabel = el("label", {}, this.grid, "Grid of images");
    this.controls = el("p", { className: "controls" }, next, gridLabel);
    this.hint = el("p");
    this.notes = el("p", { className: "quiet" });
    const parts = [this.status.node, this.controls, this.hint, this.notes];
    const words = el("div", { className: "words" }, ...parts);
    this.node = el("div", { className: "decoder" }, this.row, words);
    this.listen(player.panels.node);
  }

  /** @param {HTMLElement} panels */
  listen(panels) {
    let pressed = [0, 0];
    panels.addEventListener("pointerdown", (event) => {
      pressed = [event.x, event.y];
      this.follow(event);
    });
    panels.addEventListener("pointermove", (event) => this.follow(event));
    panels.addEventListener("pointerup", ({ x, y }) => {
      if (Math.hypot(x - pressed[0], y - pressed[1]) < 4) this.keepHovered();
    });
    // A finger leaves as soon as it is lifted, so its image stays until the next touch.
    panels.addEventListener("pointerleave", ({ pointerType }) => {
      if (pointerType !== "touch") this.point(null);
    });
    panels.addEventListener("pointercancel", () => this.point(null));
    panels.addEventListener("focusout", (event) => {
      if (this.panelOf(event) === this.pointer?.k) this.point(null);
    });
    panels.addEventListener("keydown", (event) => this.key(event), { capture: true });
  }

  /** The number of the panel whose scatter the event is on, or −1. @param {Event} event */
  panelOf({ target }) {
    /** @type {any[]} */
    const panels = this.player.panels.list;
    return panels.findIndex(({ scatter }) => scatter.surface.canvas === target);
  }

  /** @param {PointerEvent} event */
  follow(event) {
    const k = this.panelOf(event);
    this.point(
      k < 0 ? null : { k, place: this.player.panels.list[k].scatter.surface.locate(event) },
    );
  }

  /** The arrows move the pointer, and pan once it is at the edge. @param {KeyboardEvent} event */
  key(event) {
    const k = this.panelOf(event);
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    if (k < 0 || isModified || !this.isOpen || !this.panelFor(k)) return;
    if (event.key === "Enter") this.keepHovered();
    if (event.key === "Escape" || event.key === "n") this.point(null);
    if (!(event.key in ARROWS)) return;
    const { scatter } = this.player.panels.list[k];
    const size = [scatter.surface.width, scatter.surface.height];
    const from = this.pointer?.k === k ? this.pointer.place : size.map((side) => side / 2);
    const place = from.map((at, n) => clamp(at + KEY_STEP * ARROWS[event.key][n], 0, size[n]));
    if (String(place) === String(from)) return;
    event.preventDefault();
    event.stopPropagation();
    scatter.hover(scatter.nearest(...place));
    this.point({ k, place });
  }

  get isOpen() {
    return this.player.panes.open === this;
  }

  /** @param {{ k: number, place: number[] } | null} pointer */
  point(pointer) {
    const touched = new Set([this.pointer?.k, pointer?.k]);
    this.pointer = this.isOpen ? pointer : null;
    // Unless the whole view is about to be drawn, only the panels with a changed pointer are.
    if (!this.isOpen || this.player.request) return;
    for (const [k, { scatter }] of this.player.panels.list.entries()) {
      if (!touched.has(k) || !scatter.scene) continue;
      this.decorate(scatter.scene, k);
      scatter.draw();
    }
  }

  keepHovered() {
    const { hovered } = this.player.shared;
    if (this.isOpen && hovered !== null) this.player.panes.choose("example", hovered);
  }

  nextExample() {
    this.player.shared.hovered = null;
    this.choose("example", (this.example + 1) % this.player.reel.samples.groupOf.length);
  }

  /** @param {string} name @param {unknown} value */
  choose(name, value) {
    this.player.panes.choose(name, value);
    this.player.panes.goToEnd();
  }

  get example() {
    const { shared, panes, reel } = this.player;
    const chosen = Math.floor(panes.settings.example);
    return shared.hovered ?? clamp(chosen, 0, reel.samples.groupOf.length - 1);
  }

  /** Arm k's decoder, if it has come and makes images. @param {number} k */
  panelFor(k) {
    const { probes, run } = this.player.reel;
    /** @type {Probed | null} */
    const probed = probes.track("decoder").arms[k];
    if (!probed?.arrays.mu) return null;
    if (!this.decoded.has(probed)) {
      this.decoded.set(probed, new DecodedPanel(probed, run.arms[k].latentDim));
    }
    return this.decoded.get(probed) ?? null;
  }

  describe() {
    const { reel, panes } = this.player;
    const track = reel.probes.track("decoder");
    /** @type {Probed | undefined} */
    const probed = track.arms.find(Boolean);
    const hasImages = Boolean(probed?.arrays.mu);
    this.status.show(track);
    this.grid.checked = panes.settings.grid;
    this.row.hidden = !probed;
    this.row.classList.toggle("without-images", !hasImages);
    this.controls.hidden = this.hint.hidden = !hasImages;
    setText(this.hint, howToPoint(reel));
    setText(this.notes, probed ? explanation(probed.record, hasImages) : "");
    if (probed) this.drawTiles(track.arms);
  }

  /** @param {(Probed | null)[]} results */
  drawTiles(results) {
    const { run, samples } = this.player.reel;
    if (this.tiles.length !== 1 + results.length) {
      this.tiles = Array.from({ length: 1 + results.length }, () => new Tile());
      this.row.replaceChildren(...this.tiles.map((tile) => tile.node));
    }
    const [original, ...ofArms] = this.tiles;
    const { example } = this;
    const side = samples.sheet?.naturalWidth / samples.sheetColumns || 1;
    original.label("Held-out", `“${samples.truth(example)}”`, "transparent");
    samples.drawImage(original.begin(side, side), example, 0, 0, side);
    for (const [k, tile] of ofArms.entries()) {
      const error = results[k]?.record.values.decoder_error;
      const detail = error === undefined ? "" : `error ${percent(error)}`;
      tile.label(run.arms[k].name, detail, run.arms[k].colour);
      const panel = this.panelFor(k);
      const context = tile.begin(panel?.width ?? 1, panel?.height ?? 1);
      if (panel) context.putImageData(panel.imageData(panel.muOf(example), false), 0, 0);
    }
  }

  /** @param {any} scene @param {number} k */
  decorate(scene, k) {
    const { panes, reel } = this.player;
    const panel = panes.isAtEnd && this.panelFor(k);
    if (panel) panel.classes = reel.planes.chosen;
    const pointer = this.pointer?.k === k ? this.pointer.place : null;
    scene.decoded = panel ? { panel, pointer, hasGrid: panes.settings.grid } : null;
  }
}

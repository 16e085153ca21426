// The app's live view, playing the site's recordings.

import { el, Notice, readTheme } from "../core/dom.js";
import { bundleSource } from "../core/sources.js";
import { PANE_DEFAULTS } from "../live/panes.js";
import { Player } from "../live/player.js";
import { loadBundle, whyNotLoaded } from "./course.js";

/** @import { ViewSettings } from "./course.js" */

export const VIEW_PARAMETERS = [
  "view",
  "classes",
  "measure",
  "curves",
  "label",
  ...Object.keys(PANE_DEFAULTS),
];
/** @type {Record<string, unknown>} The defaults, which the address leaves out. */
const USUAL = { view: "plane", ...PANE_DEFAULTS };
const DWELL = 120; // Milliseconds that a dragged β must rest before its run is fetched.

export class Viewer {
  /**
   * @param {ViewSettings} settings
   * @param {{ changed?: () => void, watched?: () => void }} listeners
   */
  constructor(settings, { changed, watched }) {
    this.settings = { view: "", classes: "", measure: "", curves: "", label: "", ...settings };
    if (!["tsne", "pca"].includes(this.settings.view)) this.settings.view = "";
    /** The chosen run's file. A dragged β shows others for a moment. */
    this.file = "";
    this.wanted = { file: "", epoch: 0, playing: true };
    this.timer = 0;
    /** @type {any} */
    this.notice = new Notice(() => this.show(this.wanted));
    const root = el("div");
    this.node = el("div", { className: "viewer" }, this.notice.node, root);
    /** @type {any} */
    this.player = new Player(root);
    this.player.projection.node.querySelector("[value=umap]").remove();
    this.player.send = (/** @type {string} */ name, /** @type {string} */ value) => {
      this.settings = {
        ...this.settings,
        [name]: value === USUAL[name] ? "" : String(value),
      };
      this.apply(this.player.reel.run);
      changed?.();
    };
    this.player.curves.choice.keep = (/** @type {string} */ text) =>
      this.player.send("curves", text);
    root.addEventListener("gdvm-drawn", () => {
      const { transport, next } = this.player;
      if (transport.atEnd && !next && !this.node.ariaBusy && !this.isPreview) watched?.();
    });
    this.isPreview = false;
    this.themes = new MutationObserver(() => this.recolour());
    this.themes.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  }

  recolour() {
    this.player.shared.theme = readTheme(this.player.root);
    this.player.refresh();
  }

  /** @param {{ data: { name: string } }} run */
  apply(run) {
    const { colouring, curves, measure, panes, projection } = this.player;
    panes.receive(this.settings);
    colouring.receive(this.settings.label, run.data.name);
    measure.receive(this.settings.measure);
    curves.choice.receive(this.settings.curves);
    projection.receive(this.settings.view || "plane", this.settings.classes);
  }

  /** From its start, or paused at an epoch. @param {string} file @param {number} [epoch] */
  play(file, epoch) {
    clearTimeout(this.timer);
    Object.assign(this, { file, isPreview: false });
    return this.show({ file, epoch: epoch ?? 0, playing: epoch === undefined });
  }

  /** The end of the run that a held slider has reached. @param {string} [file] None once let go. */
  preview(file) {
    clearTimeout(this.timer);
    if (!file && !this.isPreview) return;
    this.timer = setTimeout(() => {
      this.isPreview = Boolean(file);
      this.show({ file: file ?? this.file, epoch: file ? Infinity : 0, playing: !file });
    }, DWELL);
  }

  /** @param {{ file: string, epoch: number, playing: boolean }} wanted */
  async show(wanted) {
    this.wanted = wanted;
    this.node.ariaBusy = "true";
    this.notice.show("", false);
    try {
      const bundle = await loadBundle(wanted.file);
      if (this.wanted !== wanted) return;
      const step = Math.round(wanted.epoch * bundle.run.stepsPerEpoch);
      this.node.ariaBusy = null;
      this.apply(bundle.run);
      this.player.cue(bundle.run, bundleSource(bundle), { step, playing: wanted.playing });
      this.recolour();
    } catch (error) {
      if (this.wanted === wanted) this.notice.show(whyNotLoaded(error), true);
    }
  }

  /** The epoch at which the reader has paused, as a link spells it, or "". */
  get pausedAt() {
    const { reel } = this.player;
    const { step, playing } = reel ? this.player.place() : { step: 0, playing: true };
    return playing ? "" : String(Math.round((100 * step) / reel.run.stepsPerEpoch) / 100);
  }

  destroy() {
    clearTimeout(this.timer);
    this.wanted = { ...this.wanted }; // What is still on its way is then dropped.
    this.themes.disconnect();
    this.player.destroy();
  }
}

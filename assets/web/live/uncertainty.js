// Uncertainty: histograms of confidence and of KL, for familiar and for unfamiliar inputs.

import { el, Surface, setText } from "../core/dom.js";
import { traceBars } from "../core/histograms.js";
import { hundredths, short } from "../core/numbers.js";
import { inPlane } from "./class_plane.js";
import { ProbeStatus } from "./probes.js";

/**
 * @import { Probed } from "./probes.js"
 * @typedef {{ end: number, familiar: number[], unfamiliar: number[] }} Histograms See gdvm/probing/uncertainty.py.
 * @typedef {{ title: string, auroc: number, histograms: Histograms }} Chart
 */

const [GAP, HEADING] = [12, 16]; // Pixels.

/** An arm's two charts. @param {Probed} probed @returns {Chart[]} */
function chartsOf({ record }) {
  const { confidence, kl, hasSigma, values } = record;
  return [
    { title: "Confidence", auroc: values.confidence_auroc, histograms: confidence },
    { title: hasSigma ? "KL" : "½‖μ‖²", auroc: values.kl_auroc, histograms: kl },
  ];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {{ left: number, top: number, width: number, height: number }} box
 * @param {Chart} chart
 * @param {string} colour
 */
function drawChart(context, box, { title, auroc, histograms }, colour) {
  const { left, top, width, height } = box;
  const { end, familiar, unfamiliar } = histograms;
  const peak = Math.max(...familiar, ...unfamiliar);
  context.save();
  traceBars(context, box, familiar, peak);
  Object.assign(context, { fillStyle: colour, globalAlpha: 0.7 });
  context.fill();
  context.restore();
  traceBars(context, box, unfamiliar, peak);
  context.stroke();
  context.textAlign = "left";
  context.fillText(title, left, top + 5);
  context.fillText("0", left, top + height - 5);
  context.textAlign = "right";
  context.fillText(`AUROC ${hundredths(auroc)}`, left + width, top + 5);
  context.fillText(short(end), left + width, top + height - 5);
}

export class Uncertainty {
  static key = "uncertainty";
  static title = "Uncertainty";
  static isAboutTheEnd = true;

  /** @param {any} reel */
  static isOffered(reel) {
    return reel.probes.has("uncertainty");
  }

  /** @param {any} player */
  constructor(player) {
    this.player = player;
    /** @type {(Probed | null)[]} */
    this.arms = [];
    /** @type {any} */
    this.surface = new Surface(() => player.refresh());
    this.surface.canvas.role = "img";
    this.status = new ProbeStatus(player);
    this.notes = el("p", { className: "quiet" });
    const words = el("div", { className: "words" }, this.status.node, this.notes);
    this.node = el("div", { className: "uncertainty" }, this.surface.stage, words);
  }

  describe() {
    const { reel } = this.player;
    const track = reel.probes.track("uncertainty");
    this.arms = track.arms;
    this.status.show(track);
    const title = this.arms.find(Boolean)?.record.title;
    const notes = [
      `Filled bars are held-out examples. Outlines, and rings in the panels, are unfamiliar inputs: ${title}.`,
      "AUROC is how often a held-out example has a higher value than an unfamiliar input; 0.5 is chance.",
      this.arms.some((arm) => arm && !arm.record.hasSigma) && "½‖μ‖² is the KL with σ = 1.",
    ];
    setText(this.notes, title ? notes.filter(Boolean).join(" ") : "");
    this.node.style.setProperty("--arms", String(this.arms.length));
    const inWords = this.arms.flatMap((arm, k) =>
      (arm ? chartsOf(arm) : []).map(
        ({ title, auroc }) => `${reel.run.arms[k].name}, ${title}: AUROC ${hundredths(auroc)}.`,
      ),
    );
    this.surface.canvas.ariaLabel = inWords.join(" ");
    this.draw(reel.run.arms);
  }

  /** The arms stand in rows, or in columns where the pane is flat. @param {{ name: string, colour: string }[]} arms */
  draw(arms) {
    const { theme } = this.player.shared;
    /** @type {CanvasRenderingContext2D | null} */
    const context = this.surface.begin(theme);
    if (!context) return;
    const inRows = this.surface.width < 2.2 * this.surface.height;
    const [columns, rows] = inRows ? [1, arms.length] : [arms.length, 1];
    const [width, height] = [(this.surface.width + GAP) / columns, this.surface.height / rows];
    const size = inRows
      ? { width: width / 2 - GAP, height: height - HEADING - 2 }
      : { width: width - GAP, height: (height - HEADING) / 2 - 2 };
    context.textBaseline = "middle";
    for (const [k, probed] of this.arms.entries()) {
      if (!probed) continue;
      const [left, top] = inRows ? [0, k * height] : [k * width, 0];
      Object.assign(context, { font: `bold 12px ${theme.font}`, textAlign: "left" });
      context.fillText(arms[k].name, left, top + HEADING / 2, width - GAP);
      context.font = `${Math.min(11, size.width / 11.5)}px ${theme.font}`;
      for (const [n, chart] of chartsOf(probed).entries()) {
        const [across, down] = inRows ? [(n * width) / 2, 0] : [0, n * (size.height + 2)];
        const box = { ...size, left: left + across, top: top + HEADING + down };
        drawChart(context, box, chart, arms[k].colour);
      }
    }
  }

  /** Mark some of the unfamiliar inputs in panel k. @param {any} scene @param {number} k */
  decorate(scene, k) {
    const arrays = this.arms[k]?.arrays;
    scene.strangers = null;
    if (!arrays || !this.player.panes.isAtEnd || scene.kind === "map") return;
    const xy = scene.planeAxes ? inPlane(arrays.span, scene.planeAxes) : arrays.xy;
    const places = Array.from({ length: xy.length / 2 }, (_, i) => [xy[2 * i], xy[2 * i + 1]]);
    scene.strangers = { places, image: null };
  }

  destroy() {
    this.surface.destroy();
  }
}

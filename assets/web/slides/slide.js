// A 16:9 slide of a player's panels, with their names, captions and key, on a canvas or as SVG.

import { MARKER } from "../core/samples.js";
import { paintScene } from "../core/scatter.js";
import { flow, LEADING, shrink, sizeFor, wrap } from "../core/typeset.js";
import { drawChart } from "../live/curves.js";
import { snapshots } from "./snapshots.js";
import { SvgContext } from "./svg_context.js";

/** @import { Group, PanelSnapshot, Player, Snapshot } from "./snapshots.js" */
/** @typedef {{ x: number, y: number, width: number, height: number }} Box */
/** @typedef {Box & { size: number, bold?: boolean, right?: boolean }} TextBox */
/** @typedef {CanvasRenderingContext2D} Context */
/** @typedef {{ title: string, aside: string }} Chart */
/** @typedef {{ sentence: boolean, chart: Chart | null }} Contents What stands around the panels. */

// On a widescreen slide, one of these units is three quarters of a point.
const [WIDTH, HEIGHT, MARGIN, GAP, PADDING] = [1280, 720, 20, 10, 8];
const [INNER, PANELS_TOP, PANELS_BOTTOM] = [WIDTH - 2 * MARGIN, 90, 628];
const FONT = "Arial, Helvetica, sans-serif"; // The app's own font is not where the file goes.
const MOST_GROUPS = 20; // More would not be legible in the key, and the panels name them anyway.

/** @type {Record<"sentence" | "epoch" | "data" | "key", TextBox>} */
const SLIDE_TEXTS = {
  sentence: { x: MARGIN, y: 10, width: INNER, height: 44, size: 28 },
  epoch: { x: WIDTH - 240, y: 54, width: 220, height: 30, size: 21, bold: true, right: true },
  data: { x: MARGIN, y: 54, width: INNER - 230, height: 30, size: 21 },
  key: { x: MARGIN, y: 666, width: INNER, height: 46, size: 18 },
};
/** Without the sentence, the data's title is the slide's. */
const WITHOUT_SENTENCE = {
  epoch: { ...SLIDE_TEXTS.epoch, y: 10, height: 76, size: 24 },
  data: { ...SLIDE_TEXTS.data, y: 10, height: 76, size: 30, bold: true },
  key: SLIDE_TEXTS.key,
};
const CHART = { width: 300, heading: 66, scale: 1.5 };
const GROUPS = { y: 632, height: 36, size: 20 };

/**
 * The boxes within a panel, from its own corner. Narrow panels give their texts two lines.
 * @param {string[]} names
 * @param {number} room The width that the panels share.
 */
function panelLayout(names, room) {
  const width = (room + GAP) / names.length - GAP;
  const height = PANELS_BOTTOM - PANELS_TOP;
  const narrow = names.length > 2;
  const named = names.some((name) => 11.5 * name.length > width) ? 56 : 38;
  const [scored, line] = narrow ? [48, 42] : [28, 26];
  const text = { x: PADDING, width: width - 2 * PADDING };
  /** @type {Record<"name" | "scores" | "caption" | "footer", TextBox>} */
  const texts = {
    name: { ...text, y: 5, height: named, size: 30, bold: true },
    scores: { ...text, y: 5 + named, height: scored, size: 22 },
    caption: { ...text, y: 5 + named + scored, height: line, size: narrow ? 17 : 19 },
    footer: { ...text, y: height - line - 2, height: line, size: narrow ? 17 : 19, bold: true },
  };
  const top = texts.caption.y + line + 2;
  const plot = { x: 0, y: top, width, height: texts.footer.y - top - 2 };
  return { width, height, texts, plot, scale: narrow ? 1.25 : 1.5 };
}

/** @param {Context} context @param {boolean} [bold] */
const rulerOf = (context, bold) => (/** @type {string} */ text, /** @type {number} */ size) => {
  context.font = `${bold ? "bold " : ""}${size}px ${FONT}`;
  return context.measureText(text).width;
};

/** @param {Context} context @param {string} text @param {TextBox} box */
function write(context, text, { x, y, width, height, size, bold, right }) {
  const lines = wrap(text, width, size, rulerOf(context, bold));
  context.textAlign = right ? "right" : "left";
  for (const [n, line] of lines.entries()) {
    const middle = y + height / 2 + (n - (lines.length - 1) / 2) * size * LEADING;
    context.fillText(line, right ? x + width : x, middle);
  }
}

/** Each group's marker and name. @param {Context} context @param {Group[]} groups */
function writeGroups(context, groups) {
  const ruler = rulerOf(context);
  /** @param {Group[]} some @param {number} size */
  const span = (some, size) =>
    some.reduce((sum, { name }) => sum + ruler(name, size) + 2 * size, 0);
  /** @param {number} size */
  const linesAt = (size) => flow(groups, (line) => span(line, size) <= INNER);
  const size = shrink(
    GROUPS.size,
    (tried) => linesAt(tried).length * tried * LEADING <= GROUPS.height,
  );
  const [lines, ratio] = [linesAt(size), context.getTransform().a];
  context.textAlign = "left";
  for (const [n, line] of lines.entries()) {
    const y = GROUPS.y + (GROUPS.height * (n + 0.5)) / lines.length;
    for (const [k, { name, marker }] of line.entries()) {
      const x = MARGIN + span(line.slice(0, k), size);
      context.fillText(name, x + 1.1 * size, y);
      context.save();
      context.resetTransform();
      const [left, top] = [x, y - size / 2].map((place) => Math.round(place * ratio));
      context.drawImage(marker((size * ratio) / MARKER), left, top);
      context.restore();
    }
  }
}

/** The slides of a player at some places of its playhead. They all share one layout. */
export class Slides {
  /** @param {Player} player @param {number[]} positions Frames' indices, which may be fractional. */
  constructor(player, positions) {
    /** @type {Contents} */
    const { sentence, chart } = player.save.contents();
    this.chart = chart;
    const names = player.reel.run.arms.map((/** @type {any} */ arm) => arm.name);
    this.layout = panelLayout(names, chart ? INNER - CHART.width - GAP : INNER);
    const { plot, texts } = this.layout;
    const spaces = player.reel.run.data.inputs ? 2 : 1;
    this.snapshots = snapshots(player, positions, plot.width / spaces / plot.height);
    this.canvas = document.createElement("canvas");
    this.context = /** @type {Context} */ (
      this.canvas.getContext("2d", { willReadFrequently: true })
    );
    this.slideTexts = sentence
      ? this.#fitted(SLIDE_TEXTS, this.snapshots)
      : this.#fitted(WITHOUT_SENTENCE, this.snapshots);
    this.panelTexts = this.#fitted(
      texts,
      this.snapshots.flatMap(({ panels }) => panels),
    );
  }

  /** @param {number} index @param {number} width In pixels. */
  async png(index, width) {
    Object.assign(this.canvas, { width, height: Math.round((width * HEIGHT) / WIDTH) });
    this.#draw(this.context, this.snapshots[index], width);
    // `toBlob` waits for the page to be idle, which it is not while a run plays.
    return (await fetch(this.canvas.toDataURL())).blob();
  }

  /** @param {number} index @param {number} width In pixels. */
  svg(index, width) {
    const context = new SvgContext(width, (width * HEIGHT) / WIDTH);
    this.#draw(/** @type {any} */ (context), this.snapshots[index], width);
    return new Blob([String(context)], { type: "image/svg+xml" });
  }

  /**
   * @template {string} Part
   * @param {Record<Part, TextBox>} boxes
   * @param {Record<NoInfer<Part>, string>[]} contents
   * @returns {[Part, TextBox][]} The boxes, each with a size that fits all its contents.
   */
  #fitted(boxes, contents) {
    return /** @type {[Part, TextBox][]} */ (Object.entries(boxes)).map(([part, box]) => {
      const texts = contents.map((content) => content[part]);
      return [part, { ...box, size: sizeFor(texts, box, rulerOf(this.context, box.bold)) }];
    });
  }

  /** @param {Context} context @param {Snapshot} snapshot @param {number} width */
  #draw(context, snapshot, width) {
    const { text, ground } = snapshot.shared.theme;
    context.scale(width / WIDTH, width / WIDTH);
    context.fillStyle = ground;
    context.fillRect(0, 0, WIDTH, HEIGHT + 1);
    Object.assign(context, { fillStyle: text, strokeStyle: text, textBaseline: "middle" });
    for (const [part, box] of this.slideTexts) write(context, snapshot[part], box);
    if (snapshot.groups.length <= MOST_GROUPS) writeGroups(context, snapshot.groups);
    for (const [k, panel] of snapshot.panels.entries()) {
      context.save();
      context.translate(MARGIN + k * (this.layout.width + GAP), PANELS_TOP);
      this.#drawPanel(context, panel, snapshot.shared);
      context.restore();
    }
    if (this.chart) this.#drawChart(context, this.chart, snapshot.curves);
  }

  /** @param {Context} context @param {Chart} chart @param {Snapshot["curves"]} curves */
  #drawChart(context, chart, curves) {
    const { width, heading, scale } = CHART;
    const text = { x: PADDING, width: width - PADDING };
    context.save();
    context.translate(WIDTH - MARGIN - width, PANELS_TOP);
    write(context, chart.title, { ...text, y: 5, height: 38, size: 26, bold: true });
    write(context, chart.aside, { ...text, y: 40, height: 26, size: 19 });
    context.translate(0, heading);
    context.scale(scale, scale);
    const height = PANELS_BOTTOM - PANELS_TOP - heading;
    const surface = { width: width / scale, height: height / scale, begin: () => context };
    drawChart(surface, chart, { ...curves, theme: { ...curves.theme, font: FONT } });
    context.restore();
  }

  /** @param {Context} context @param {PanelSnapshot} panel @param {Snapshot["shared"]} shared */
  #drawPanel(context, panel, shared) {
    const { width, height, plot } = this.layout;
    for (const [part, box] of this.panelTexts) write(context, panel[part], box);
    const scenes = [panel.scene?.inputs, panel.scene].filter(Boolean);
    for (const [n, scene] of scenes.entries()) {
      const share = plot.width / scenes.length;
      this.#drawScene(context, { ...scene, ...shared }, { ...plot, x: n * share, width: share });
    }
    context.globalAlpha = 0.25;
    context.strokeRect(0.5, 0.5, width - 1, height - 1);
    Object.assign(context, { globalAlpha: 1, fillStyle: panel.colour });
    context.fillRect(0, 0, width, 5);
  }

  /** @param {Context} context @param {Snapshot["shared"]} picture With a scene. @param {Box} box */
  #drawScene(context, picture, { x, y, width, height }) {
    const { scale } = this.layout;
    context.save();
    context.translate(x, y);
    context.beginPath();
    context.rect(0, 0, width, height);
    context.clip();
    context.scale(scale, scale);
    context.font = `12px ${FONT}`;
    const theme = { ...picture.theme, font: FONT, scale: 1 };
    paintScene(context, { ...picture, theme, width: width / scale, height: height / scale });
    context.restore();
  }
}

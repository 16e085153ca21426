// The curves beside or under the scatters, drawn up to the playhead.

import { bandsUpTo, outline } from "./bands.js";
import { CurveChoice } from "./curve_choice.js";
import { el, Surface } from "../core/dom.js";
import { clamp, short, ticks } from "../core/numbers.js";
import { trace } from "../core/paint.js";
import { SCALES } from "./scales.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [34, 12, 8, 17];

export function drawChart(surface, chart, { reel, index, theme, bands }) {
  const context = surface.begin(theme);
  if (!context) return;
  const { run } = reel;
  const { range, warp, spell } = SCALES[chart.scale];
  const frames = reel.frames.slice(0, index + 1);
  const lines = run.arms.flatMap((arm, k) =>
    [chart.metric, chart.dashed].map((metric, dashed) => {
      const all = frames.map((frame, i) => [run.steps[i], frame.arms[k]?.metrics[metric]]);
      return { arm, dashed, points: all.filter(([, value]) => value !== undefined) };
    }),
  );
  const shaded = bandsUpTo(bands, chart.metric, index);
  const [low, high] = range([...lines.flatMap((line) => line.points.map(([, value]) => value)), ...shaded.flat(2)], chart.least);
  const [right, bottom] = [surface.width - RIGHT, surface.height - BOTTOM];
  const x = (step) => LEFT + (step / (run.steps.at(-1) || 1)) * (right - LEFT);
  const y = (value) => bottom - ((value - low) / (high - low)) * (bottom - TOP);

  Object.assign(context, { font: `11px ${theme.font}`, textAlign: "right", textBaseline: "middle" });
  for (const value of ticks(low, high, bottom < 80 ? 3 : 5)) {
    context.globalAlpha = 0.12;
    context.fillRect(LEFT, Math.round(y(value)), right - LEFT, 1);
    context.globalAlpha = 0.8;
    context.fillText(spell(value), LEFT - 4, y(value), LEFT - 5);
  }
  context.fillText("epoch", LEFT - 4, bottom + 11, LEFT - 5);
  context.textAlign = "center";
  for (const epoch of ticks(0, run.epochs, 4).slice(1)) context.fillText(short(epoch), x(epoch * run.stepsPerEpoch), bottom + 11);

  shaded.forEach((band, k) => {
    Object.assign(context, { globalAlpha: 0.3, fillStyle: run.arms[k].colour });
    trace(context, outline(band).map(([i, value]) => [x(run.steps[i]), y(warp(value))]));
    context.fill();
  });

  Object.assign(context, { globalAlpha: 1, lineJoin: "round" });
  for (const { arm, dashed, points } of lines.filter((line) => line.points.length)) {
    const path = points.map(([step, value]) => [x(step), y(warp(value))]);
    Object.assign(context, { strokeStyle: arm.colour, fillStyle: arm.colour, lineWidth: dashed ? 1.2 : 2 });
    context.setLineDash(dashed ? [4, 3] : []);
    trace(context, path);
    context.stroke();
    if (!dashed) context.fillRect(path.at(-1)[0] - 2, path.at(-1)[1] - 2, 4, 4);
  }
  context.setLineDash([]);

  // Changes of β. The one in force is drawn stronger; where labels would collide, only it has one.
  const changes = run.arms.at(-1).course.slice(1);
  const inForce = changes.findLast(([step]) => step <= run.steps[index]);
  context.fillStyle = theme.text;
  for (const change of changes) {
    const [step, beta] = change;
    const text = `β ${short(beta)}`;
    const reach = context.measureText(text).width / 2;
    context.globalAlpha = change === inForce ? 1 : 0.45;
    context.fillRect(Math.round(x(step)), TOP + 5, 1, bottom - TOP - 5);
    const crowded = changes.some(([other]) => other !== step && Math.abs(x(other) - x(step)) < 42);
    if (change === inForce || !crowded) context.fillText(text, clamp(x(step), LEFT + reach, surface.width - reach), TOP - 2);
  }
}

export class Curves {
  constructor(measure, changed) {
    Object.assign(this, { measure, bands: null, charts: [], surfaces: [], node: el("div", { className: "curves" }) });
    this.choice = new CurveChoice(changed);
    this.menus = el("div", { className: "curve-menus" }, el("label", {}, "Separation", measure.node), this.choice.button, this.choice.popover);
  }

  // The chart of separation follows the chosen measure.
  inMeasure(chart) {
    return chart.choices ? { ...chart, ...this.measure.chosen, aside: this.measure.chosen.label } : chart;
  }

  show(charts) {
    if (JSON.stringify(charts) === JSON.stringify(this.charts)) return;
    this.destroy();
    Object.assign(this, { charts, surfaces: charts.map(() => new Surface(() => this.draw())) });
    const figures = charts.map(({ title, aside }, i) => {
      Object.assign(this.surfaces[i].canvas, { role: "img", ariaLabel: `${title} by epoch` });
      const heading = el("p", {}, el("strong", {}, title), " ", el("span", { className: "quiet" }, aside));
      return el("div", { className: "curve" }, heading, this.surfaces[i].stage);
    });
    this.node.replaceChildren(...figures);
  }

  draw(shown = this.shown) {
    if (!shown) return;
    const { charts } = shown.reel.run;
    this.measure.offer(charts.find((chart) => chart.choices).choices);
    this.show(this.choice.among(charts).map((chart) => this.inMeasure(chart)));
    this.shown = shown = { ...shown, bands: this.bands };
    this.charts.forEach((chart, i) => drawChart(this.surfaces[i], chart, shown));
  }

  destroy() {
    for (const surface of this.surfaces) surface.destroy();
  }
}

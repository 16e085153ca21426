// The curves under the scatters, drawn up to the playhead.

import { el, setText, Surface } from "../core/dom.js";
import { clamp, roundUp, short, ticks } from "../core/numbers.js";
import { trace } from "../core/paint.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [34, 12, 8, 17];

const fromZero = (least) => (values) => [0, roundUp(Math.max(least, ...values), [1, 1.5, 2, 3, 5, 10])];

function decades(values) {
  const powers = values.map((value) => Math.log10(Math.max(value, 1e-3)));
  return [Math.floor(Math.min(-1, ...powers)), Math.ceil(Math.max(1, ...powers))];
}

// `lines` are a solid metric and perhaps a dashed one.
const chartsFor = ({ metric, scoreName }) => [
  { title: "Loss", aside: "dashed: training", lines: ["loss", "train_loss"], range: fromZero(0.5) },
  {
    title: scoreName[0].toUpperCase() + scoreName.slice(1),
    aside: "dashed: z drawn",
    lines: [metric, `sampled_${metric}`],
    range: () => [0, 1],
    spell: (value) => `${Math.round(100 * value)}%`,
  },
  {
    title: "Separation",
    aside: "silhouette",
    lines: ["silhouette"],
    range: (values) => [Math.min(-0.2, ...values), Math.max(...values) > 0.6 ? 1 : 0.6],
  },
  {
    title: "KL",
    aside: "nats, log scale",
    lines: ["kl"],
    range: decades,
    warp: (value) => Math.log10(Math.max(value, 1e-3)),
    spell: (power) => (Number.isInteger(power) ? short(10 ** power) : ""),
  },
  { title: "Mean σ", aside: "the prior’s is 1", lines: ["sigma"], range: fromZero(1.2) },
];

function drawChart(surface, chart, { reel, index, theme }) {
  const context = surface.begin(theme);
  if (!context) return;
  const { run } = reel;
  const { warp = (value) => value, spell = short } = chart;
  const frames = reel.frames.slice(0, index + 1);
  const lines = run.arms.flatMap((arm, k) =>
    chart.lines.map((metric, dashed) => {
      const all = frames.map((frame, i) => [run.steps[i], frame.arms[k]?.metrics[metric]]);
      return { arm, dashed, points: all.filter(([, value]) => value !== undefined) };
    }),
  );
  const [low, high] = chart.range(lines.flatMap((line) => line.points.map(([, value]) => value)));
  const [right, bottom] = [surface.width - RIGHT, surface.height - BOTTOM];
  const x = (step) => LEFT + (step / run.steps.at(-1)) * (right - LEFT);
  const y = (value) => bottom - ((value - low) / (high - low)) * (bottom - TOP);

  Object.assign(context, { font: `11px ${theme.font}`, textAlign: "right", textBaseline: "middle" });
  for (const value of ticks(low, high, 5)) {
    context.globalAlpha = 0.12;
    context.fillRect(LEFT, Math.round(y(value)), right - LEFT, 1);
    context.globalAlpha = 0.8;
    context.fillText(spell(value), LEFT - 4, y(value), LEFT - 5);
  }
  context.fillText("epoch", LEFT - 4, bottom + 11, LEFT - 5);
  context.textAlign = "center";
  for (const epoch of ticks(0, run.epochs, 4).slice(1)) context.fillText(short(epoch), x(epoch * run.stepsPerEpoch), bottom + 11);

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
  constructor() {
    const charts = chartsFor({ metric: "accuracy", scoreName: "accuracy" });
    this.surfaces = charts.map(() => new Surface(() => this.draw()));
    this.titles = charts.map(() => el("strong"));
    const figures = charts.map(({ aside }, i) => {
      const heading = el("p", {}, this.titles[i], " ", el("span", { className: "quiet" }, aside));
      return el("div", { className: "curve" }, heading, this.surfaces[i].stage);
    });
    this.node = el("div", { className: "curves" }, ...figures);
    this.name(charts);
  }

  name(charts) {
    this.charts = charts;
    charts.forEach(({ title }, i) => {
      setText(this.titles[i], title);
      Object.assign(this.surfaces[i].canvas, { role: "img", ariaLabel: `${title} by epoch` });
    });
  }

  draw(shown = this.shown) {
    if (!shown) return;
    if (shown.reel !== this.shown?.reel) this.name(chartsFor(shown.reel.samples));
    this.shown = shown;
    this.charts.forEach((chart, i) => drawChart(this.surfaces[i], chart, shown));
  }

  destroy() {
    for (const surface of this.surfaces) surface.destroy();
  }
}

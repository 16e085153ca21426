// One measure of the class's runs against β. Each run keeps its circle, so nothing blinks.

import { el } from "../core/dom.js";
import { clamp, short, ticks } from "../core/numbers.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [54, 22, 10, 28];
const ZERO_GAP = 0.7; // β = 0 stands this many decades left of the axis' first.

function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export class Chart {
  // `range(values)` gives the ends of the vertical axis, `tick` spells its marks and `spell` a value.
  constructor(measure, { title, aside, range, tick, spell }) {
    Object.assign(this, { measure, range, tick, spell, points: [], circles: new Map() });
    [this.guides, this.dots] = [svg("g", { class: "guides" }), svg("g")];
    const picture = svg("svg", { role: "img", "aria-label": `${title} against β` }, this.guides, this.dots);
    this.stage = el("div", { className: "plot" }, picture);
    const heading = el("p", {}, el("strong", {}, title), " ", el("span", { className: "hint" }, aside));
    this.node = el("div", { className: "chart" }, heading, this.stage);
    this.observer = new ResizeObserver(() => this.draw(this.points));
    this.observer.observe(this.stage);
  }

  // The CNN has no β: each group's finished CNNs give one dashed line, at their mean over seeds.
  baselines() {
    const groups = new Map();
    for (const { group, colour, seed, baseline } of this.points.filter((point) => point.baseline && point.named)) {
      if (!groups.has(group)) groups.set(group, { colour, seeds: new Map() });
      groups.get(group).seeds.set(seed, baseline[this.measure]);
    }
    return [...groups.values()].map(({ colour, seeds }) => ({ colour, value: [...seeds.values()].reduce((a, b) => a + b) / seeds.size }));
  }

  draw(points) {
    this.points = points;
    const [right, bottom] = [this.stage.clientWidth - RIGHT, this.stage.clientHeight - BOTTOM];
    if (right <= LEFT || bottom <= TOP) return;
    const powers = points.filter(({ beta }) => beta).map(({ beta }) => Math.log10(beta));
    const [first, last] = [Math.floor(Math.min(-3, ...powers)), Math.ceil(Math.max(1, ...powers))];
    const x = (beta) => LEFT + 14 + ((beta ? Math.log10(beta) - first + ZERO_GAP : 0) / (last - first + ZERO_GAP)) * (right - LEFT - 14);
    const baselines = this.baselines();
    const [low, high] = this.range([...points.map((point) => point[this.measure]), ...baselines.map(({ value }) => value)]);
    const y = (value) => bottom - ((clamp(value, low, high) - low) / (high - low)) * (bottom - TOP);

    const across = (value, attributes) => svg("line", { x1: LEFT, x2: right, y1: y(value), y2: y(value), ...attributes });
    const every = Math.ceil(((last - first) * 60) / (right - LEFT));
    const betas = Array.from({ length: Math.floor((last - first) / every) + 1 }, (_, k) => 10 ** (last - k * every));
    if (x(betas.at(-1)) - x(0) > 30) betas.push(0);
    this.guides.replaceChildren(
      ...ticks(low, high, 5).flatMap((value) => [across(value), svg("text", { x: LEFT - 8, y: y(value), "text-anchor": "end" }, this.tick(value))]),
      ...betas.map((beta) => svg("text", { x: x(beta), y: bottom + 18, "text-anchor": "middle" }, short(beta))),
      svg("text", { x: LEFT - 22, y: bottom + 18, "text-anchor": "end", class: "name" }, "β"),
      ...baselines.map(({ colour, value }) => across(value, { class: "baseline", style: `stroke: ${colour}` })),
    );

    const gone = new Set(this.circles.keys());
    for (const point of points) {
      if (!gone.delete(point.id)) this.circles.set(point.id, this.dots.appendChild(svg("circle", { r: 7 }, svg("title"))));
      const circle = this.circles.get(point.id);
      circle.classList.toggle("unfinished", !point.done);
      Object.assign(circle.style, { color: point.colour, translate: `${x(point.beta)}px ${y(point[this.measure])}px` });
      const caption = `β ${short(point.beta)}, seed ${point.seed}: ${this.spell(point[this.measure])}\n${point.group}`;
      if (circle.firstChild.textContent !== caption) circle.firstChild.textContent = caption;
    }
    for (const id of gone) {
      this.circles.get(id).remove();
      this.circles.delete(id);
    }
  }

  destroy() {
    this.observer.disconnect();
  }
}

// Trying a model: a new input lands among the known points in each network's latent space.

import { el, readTheme, setText } from "../core/dom.js";
import { dot, drawsOfZ } from "../core/landings.js";
import { floats } from "../core/network.js";
import { Pad } from "./pad.js";
import { Panel, Panels } from "../core/panel.js";
import { samplesFor } from "../core/tasks.js";

const FLIGHT = 600; // Milliseconds.
const SHEET_COLUMNS = 40;

// The known points, less a few strays, and the new one wherever it is.
function fit(xy, place, aspect) {
  const [[left, right], [bottom, top]] = [0, 1].map((axis) => {
    const values = xy.filter((_, i) => i % 2 === axis).sort();
    const strays = Math.floor(values.length / 200);
    const ends = [values[strays], values.at(-1 - strays), ...(place ? [place[axis]] : [])];
    return [Math.min(...ends), Math.max(...ends)];
  });
  return { x: (left + right) / 2, y: (bottom + top) / 2, half: Math.max((right - left) / aspect, top - bottom, 3) * 0.58 };
}

function mark(scatter, theme, { xy, covariance }, others, progress) {
  const { camera, surface, scene } = scatter;
  const context = surface.canvas.getContext("2d");
  const pixel = (x, y) => camera.toPixel(x, scene.kind === "strip" ? scatter.view.y : y);
  context.save();
  if (scatter.shared.hovered === null) {
    Object.assign(context, { globalAlpha: 0.3, fillStyle: theme.ground });
    context.fillRect(0, 0, surface.width, surface.height);
  }
  Object.assign(context, { globalAlpha: 1, lineWidth: 1.5 });
  for (const other of others) dot(context, pixel(...other.xy), 3.5, theme.ground, theme.text);
  const [x, y] = pixel(...xy);
  context.beginPath();
  if (scene.kind === "strip") context.rect(x, -5, 0, surface.height + 10);
  else context.arc(x, y, 13 + 30 * (1 - progress), 0, 2 * Math.PI);
  context.strokeStyle = theme.text;
  context.stroke();
  drawsOfZ(context, theme, pixel, { xy, covariance }, progress);
  context.lineWidth = 2;
  dot(context, [x, y], 5, theme.text, theme.ground);
  context.restore();
}

export default class TrialView {
  constructor(root, api) {
    Object.assign(this, { root, api, shared: { hovered: null, selected: null, scrolls: true }, index: 0, asked: 0 });
    this.panels = new Panels((arm) => new Panel(arm, this.shared, () => this.refresh()));
    this.pad = new Pad(() => this.begin(), (strokes) => this.ask(strokes));
    this.clear = el("button", { onclick: () => this.pad.clear() }, "Clear");
    this.status = el("p", { className: "quiet", role: "status" });
    this.inputs = el("div", { className: "inputs" });
    const sheet = el("link", { rel: "stylesheet", href: `${api}/web/pages/runs.css`, onload: () => (root.style.visibility = "") });
    root.className = "view trial";
    root.style.visibility = "hidden";
    root.append(sheet, el("div", { className: "side" }, this.pad.canvas, this.clear, this.status, this.inputs), this.panels.node);
  }

  begin() {
    if (!this.begun) this.send("begin", (this.begun = Date.now()));
  }

  ask(strokes) {
    this.asked = Date.now();
    this.send("draw", { strokes, time: this.asked });
    this.describe();
  }

  update(data, send) {
    const { run, scenes, result } = data;
    const before = this.data;
    Object.assign(this, { data, send, arms: run.arms.filter((arm) => arm.id in scenes) });
    this.shared.theme = readTheme(this.root);
    this.pad.canvas.hidden = this.clear.hidden = !data.canDraw;
    if (run.id !== before?.run.id) this.showRun();
    if (run.id !== before?.run.id || JSON.stringify(result) !== JSON.stringify(before.result)) this.showInputs();
    this.describe();
    this.refresh();
  }

  showRun() {
    const { run, scenes, watchedOn } = this.data;
    const sheet = `${this.api}/runs/${run.id}/thumbnails.png`;
    const samples = (this.shared.samples = samplesFor(run, sheet, this.shared.samples, () => this.refresh()));
    this.shared.hovered = null;
    this.panels.show(this.arms);
    this.panels.resetZoom();
    this.panels.list.forEach((panel, k) => {
      const { id, latentDim } = this.arms[k];
      const [xy, head] = [floats(scenes[id].xy), floats(scenes[id].head)];
      const kind = latentDim === 1 ? "strip" : "plane";
      panel.scene = { kind, xy, head, centres: samples.centres(xy), predicted: samples.read(scenes[id].predicted), showPrior: true };
      panel.about = `${latentDim > 2 ? "PCA of " : ""}${latentDim}-D μ of ${watchedOn}${samples.counts ? `. Orange: ${samples.classes[samples.chosen]}` : ""}`;
      panel.place = null;
    });
  }

  showInputs() {
    const { names = [], picture } = this.data.result ?? {};
    const buttons = names.map((name, i) => el("button", { title: name, ariaLabel: name, onclick: () => this.choose(i) }, picture ? el("canvas") : name));
    this.inputs.replaceChildren(...buttons);
    const cut = ({ target: image }) => {
      const [width, height] = [image.naturalWidth / SHEET_COLUMNS, image.naturalHeight];
      buttons.forEach(({ firstChild: tile }, i) => Object.assign(tile, { width, height }).getContext("2d").drawImage(image, -i * width, 0));
    };
    if (picture) el("img", { onload: cut, src: `data:image/png;base64,${picture}` });
    this.choose(0);
  }

  choose(index) {
    Object.assign(this, { index, launched: performance.now() });
    [...this.inputs.children].forEach((button, i) => (button.ariaPressed = i === index));
    const cosines = this.data.run.data.task === "zeroshot";
    this.panels.list.forEach((panel, k) => {
      const landing = this.data.result?.landings[k][index];
      panel.from = panel.place ?? [0, 0];
      setText(panel.scores, (panel.scores.title = landing?.label ?? ""));
      setText(panel.detail, !landing ? "" : landing.covariance ? "q(z|x): μ, and samples of z" : "a point: μ");
      setText(panel.caption, landing?.remark ?? panel.about);
      const bar = ([name, score]) => [
        el("span", { title: name }, name),
        el("i", { "--share": `${100 * Math.max(score, 0)}%` }),
        el("span", {}, cosines ? score.toFixed(2) : `${(100 * score).toFixed(1)}%`),
      ];
      panel.footer.title = cosines ? "Cosine to each unseen class’s attributes" : "";
      panel.footer.replaceChildren(...(landing?.ranked ?? []).flatMap(bar));
    });
    this.refresh();
  }

  describe() {
    const { result, answered, canDraw, wanted } = this.data;
    let text = canDraw ? "Or upload images below." : `Below, upload ${wanted}.`;
    if (result) text = result.picture ? "As the networks see it:" : "Choose an input:";
    if (result?.count > result?.names.length) text = `The first ${result.names.length} of ${result.count.toLocaleString("en")}:`;
    setText(this.status, answered < this.asked ? "Asking the models…" : text);
  }

  refresh() {
    this.request ??= requestAnimationFrame(() => {
      this.request = null;
      if (!this.data) return;
      const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
      const time = still ? 1 : Math.min(1, (performance.now() - this.launched) / FLIGHT);
      const progress = 1 - (1 - time) ** 3;
      this.panels.list.forEach((panel, k) => {
        const { scatter, scene, from } = panel;
        const landings = this.data.result?.landings[k] ?? [];
        const landing = landings[this.index];
        panel.place = landing?.xy.map((value, axis) => from[axis] + progress * (value - from[axis]));
        scatter.draw({ ...scene, view: fit(scene.xy, panel.place, scatter.aspect) });
        if (landing && scatter.camera) mark(scatter, this.shared.theme, { ...landing, xy: panel.place }, landings, progress);
      });
      if (time < 1 && this.data.result) this.refresh();
      this.root.dispatchEvent(new CustomEvent("gdvm-drawn", { composed: true, bubbles: true, detail: this }));
    });
  }

  destroy() {
    cancelAnimationFrame(this.request);
    this.refresh = () => {};
    this.panels.destroy();
    this.root.remove();
  }
}

// Explore's linked view: projections, the selected images and the confusion matrices.

import { confusionMatrix } from "./confusion.js";
import { el, Notice, readTheme, setText } from "./dom.js";
import { floats, poll } from "./network.js";
import { short } from "./numbers.js";
import { Panel, Panels } from "./panel.js";
import { Samples } from "./samples.js";

const HINT = "Drag a loop round some points, or choose a cell below, to see their images. Ctrl+scroll zooms, Shift+drag pans.";
const MAP_NOTE = "Cluster sizes and the gaps between them mean little here.";

function fit({ kind, xy }, aspect) {
  const [[left, right], [bottom, top]] = [0, 1].map((axis) => {
    const values = xy.filter((_, i) => i % 2 === axis);
    return [Math.min(...values), Math.max(...values)];
  });
  // True distances are never magnified beyond the prior's size, or noise would look like structure.
  const half = Math.max((right - left) / aspect, top - bottom, kind === "map" ? 1e-6 : 3) * 0.57;
  return { x: (left + right) / 2, y: (bottom + top) / 2, half };
}

export default class ExploreView {
  constructor(root, api) {
    Object.assign(this, { root, api, shared: { hovered: null, selected: null }, stop() {} });
    const lassoed = (indices) => this.select(indices.length ? indices : null, "inside the loop");
    this.panels = new Panels((arm) => {
      const panel = new Panel(arm, this.shared, () => this.refresh(), lassoed);
      panel.waiting = el("span");
      panel.progress = el("progress", { max: 1, ariaLabel: `${arm.name} projection` });
      panel.busy = el("div", { className: "busy" }, panel.waiting, panel.progress);
      panel.scatter.node.append(panel.busy);
      return panel;
    });
    this.notice = new Notice(() => this.send("retry", Date.now()));
    this.summary = el("span", { role: "status" });
    this.clear = el("button", { onclick: () => this.select(null) }, "Clear");
    this.gallery = el("div", { className: "gallery" });
    this.matrices = el("div", { className: "matrices" });
    const selection = el("div", { className: "selection" }, this.summary, this.clear);
    root.className = "view explore";
    root.append(this.notice.node, this.panels.node, selection, this.gallery, this.matrices);
  }

  update(data, send) {
    const { run, frames, settings } = data;
    Object.assign(this, { data, send, arms: run.arms.filter((arm) => arm.id in frames) });
    this.shared.theme = readTheme(this.root);
    const steps = JSON.stringify(this.arms.map((arm) => [arm.id, frames[arm.id].step]));
    const query = new URLSearchParams({ steps, settings: JSON.stringify(settings), viewer: data.viewer });
    if (steps !== this.steps) this.showFrames();
    if (String(query) !== this.query) this.project(`${this.api}/runs/${run.id}/projections?${query}`);
    Object.assign(this, { steps, query: String(query) });
    this.refresh();
  }

  showFrames() {
    const { run, frames } = this.data;
    this.panels.show(this.arms);
    if (this.shared.samples?.name !== run.data.name) {
      this.shared.samples = new Samples(this.api, run.data, () => this.select(...this.choice));
      for (const panel of this.panels.byName.values()) panel.picture = null;
    }
    const choose = (...choice) => this.select(...choice);
    this.matrices.replaceChildren(...this.arms.map((arm) => confusionMatrix(arm, run.data, frames[arm.id].predicted, choose)));
    this.select(null);
  }

  project(address) {
    this.stop();
    for (const panel of this.panels.list) panel.current = false;
    this.stop = poll({
      address: () => address,
      pause: () => 150,
      trouble: (text) => text && this.notice.show(text, false),
      receive: ({ projections }) => {
        projections.forEach((projection, k) => this.showProjection(this.panels.list[k], this.arms[k], projection));
        this.notice.show(projections.find((projection) => projection.message)?.message ?? "", true);
        this.refresh();
        return projections.every((projection) => projection.picture);
      },
    });
  }

  showProjection(panel, arm, { picture, progress, message }) {
    const { methodName, frames, run } = this.data;
    panel.busy.hidden = Boolean(picture);
    panel.progress.hidden = Boolean(message);
    panel.progress.value = progress ?? 0;
    const queued = methodName === "UMAP" ? "Waiting for UMAP, whose first use takes about a minute" : "Waiting its turn";
    setText(panel.waiting, message ? "Not computed" : progress === null ? queued : `${methodName}: ${Math.floor(100 * progress)}%`);
    if (!picture || panel.current) return;
    const xy = floats(picture.xy);
    Object.assign(panel, { current: true, picture: { kind: picture.kind, xy, centres: this.shared.samples.centres(xy) } });
    panel.scatter.zoomTo(null);
    const what = picture.kind === "map" ? `${methodName} of ` : run.latentDim > 2 ? "PCA of " : "";
    setText(panel.detail, `${what}${run.latentDim}-D μ`);
    setText(panel.scores, `${xy.length / 2} points · epoch ${short(frames[arm.id].epoch, 4)}`);
    setText(panel.footer, picture.note || (picture.kind === "map" ? MAP_NOTE : ""));
  }

  select(indices, description, button) {
    const { samples } = this.shared;
    this.choice = [indices, description, button];
    this.shared.selected = indices && new Set(indices);
    for (const cell of this.matrices.querySelectorAll("button")) cell.ariaPressed = cell === button;
    setText(this.summary, indices ? `${indices.length} ${description}` : HINT);
    this.summary.className = indices ? "" : "quiet";
    this.clear.hidden = !indices;
    const tiles = (indices ?? []).map((i) => {
      const verdicts = this.arms.map((arm) => `${arm.name}: ${samples.describe(i, this.data.frames[arm.id].predicted)}`);
      const hover = (index) => () => this.panels.list[0].scatter.hover(index);
      const tile = el("canvas", { width: 28, height: 28, title: verdicts.join("\n"), onpointerenter: hover(i), onpointerleave: hover(null) });
      tile.style.setProperty("--class", samples.colours[samples.labels[i]]);
      samples.drawImage(tile.getContext("2d"), i, 0, 0, 28);
      return tile;
    });
    this.gallery.replaceChildren(...tiles);
    this.refresh();
  }

  refresh() {
    this.request ??= requestAnimationFrame(() => {
      this.request = null;
      this.panels.list.forEach(({ picture, scatter }, k) => {
        const { predicted } = this.data.frames[this.arms[k].id];
        scatter.draw(picture ? { ...picture, predicted, view: fit(picture, scatter.aspect), showPrior: picture.kind !== "map" } : null);
      });
      this.root.dispatchEvent(new CustomEvent("gdvm-drawn", { composed: true, bubbles: true, detail: this }));
    });
  }

  destroy() {
    this.stop();
    cancelAnimationFrame(this.request);
    this.refresh = () => {};
    this.panels.destroy();
    this.root.remove();
  }
}

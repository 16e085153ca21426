// Explore's linked view: projections, the selected images and the tables of errors.

import { latentName } from "../core/latent_name.js";
import { bookmark } from "../core/bookmark.js";
import { Colouring } from "../core/colouring.js";
import { answerTables } from "./confusion.js";
import { el, Notice, readTheme, setText } from "../core/dom.js";
import { floats, poll } from "../core/network.js";
import { short } from "../core/numbers.js";
import { Panel, Panels } from "../core/panel.js";
import { sheetOf } from "../core/sources.js";
import { samplesFor } from "../core/tasks.js";

const GESTURES = matchMedia("(pointer: coarse)").matches ? "Start the loop sideways." : "Ctrl+scroll zooms, Shift+drag pans.";
const hint = ({ sheet }) =>
  `Drag a loop round some points, or choose a cell below, to ${sheet ? "see their images" : "list them (feature vectors have no images)"}. ${GESTURES}`;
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
    Object.assign(this, { root, api, shared: { hovered: null, selected: null, scrolls: true }, stop() {} });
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
    this.colouring = new Colouring(() => this.select(...this.choice), (name) => this.send("label", name));
    this.summary = el("span", { role: "status" });
    this.clear = el("button", { onclick: () => this.select(null) }, "Clear");
    this.gallery = el("div", { className: "gallery" });
    this.matrices = el("div", { className: "matrices" });
    const selection = el("div", { className: "selection" }, this.summary, this.clear);
    this.chosen = el("div", { className: "chosen-points" }, selection, this.gallery);
    root.className = "view explore";
    root.append(this.notice.node, this.colouring.node, this.panels.node, this.chosen, this.matrices);
  }

  update(data, send) {
    const { run, frames, settings } = data;
    const lab = bookmark("lab");
    if (!this.data && lab && !lab.playing && data.followsPlayhead && lab.run === run.id) send("playhead", lab.step);
    Object.assign(this, { data, send, arms: run.arms.filter((arm) => arm.id in frames) });
    this.root.classList.toggle("large", data.large);
    this.shared.theme = readTheme(this.root);
    const steps = JSON.stringify(this.arms.map((arm) => [arm.id, frames[arm.id].step]));
    const query = new URLSearchParams({ steps, settings: JSON.stringify(settings), viewer: data.viewer, drafts: 1 });
    if (data.above2d) query.set("above_2d", 1);
    if (steps !== this.steps) this.showFrames();
    this.colouring.receive(data.label, run.data.name);
    if (String(query) !== this.query) this.project(`${this.api}/runs/${run.id}/projections?${query}`);
    Object.assign(this, { steps, query: String(query) });
    this.refresh();
  }

  showFrames() {
    const { run, frames } = this.data;
    this.panels.show(this.arms);
    const samples = samplesFor(run, sheetOf(this.api, run), this.shared.samples, () => this.select(...this.choice));
    if (samples !== this.shared.samples) for (const panel of this.panels.byName.values()) panel.picture = null;
    this.shared.samples = samples;
    this.colouring.show(samples);
    this.predictions = this.arms.map((arm) => samples.read(frames[arm.id].predicted));
    const choose = (indices, description, button, label) => {
      if (label !== undefined) this.colouring.choose(label);
      this.select(indices, description, button);
    };
    this.matrices.replaceChildren(...answerTables(samples, this.arms, this.predictions, choose));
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
        return projections.every(({ picture }) => picture && picture.kind !== "draft");
      },
    });
  }

  showProjection(panel, arm, { picture, progress, message }) {
    const { methodName, frames } = this.data;
    const draft = picture?.kind === "draft"; // A t-SNE that is still moving.
    panel.busy.hidden = Boolean(picture) && !draft;
    panel.busy.classList.toggle("aside", draft);
    panel.progress.hidden = Boolean(message);
    panel.progress.value = progress ?? 0;
    const queued = methodName === "UMAP" ? "Waiting for UMAP, whose first use takes about half a minute" : "Waiting its turn";
    setText(panel.waiting, message ? "Not computed" : progress === null ? queued : `${methodName}: ${Math.floor(100 * progress)}%`);
    if (!picture || panel.current) return;
    const [xy, kind] = [floats(picture.xy), draft ? "map" : picture.kind];
    Object.assign(panel, { current: !draft, picture: { kind, xy } });
    panel.scatter.zoomTo(null);
    const what = kind === "map" ? `${methodName} of ` : arm.latentDim > 2 ? "PCA of " : "";
    setText(panel.detail, `${what}${arm.latentDim}-D ${latentName(arm)}${draft ? "…" : ""}`);
    setText(panel.scores, `${xy.length / 2} points · epoch ${short(frames[arm.id].epoch, 4)}`);
    setText(panel.footer, draft ? "Still moving." : picture.note || (kind === "map" ? MAP_NOTE : ""));
  }

  select(indices, description, button) {
    const { samples } = this.shared;
    this.choice = [indices, description, button];
    this.shared.selected = indices && new Set(indices);
    for (const cell of this.matrices.querySelectorAll("button")) cell.ariaPressed = cell === button;
    setText(this.summary, indices ? `${indices.length} ${description}` : hint(samples));
    this.summary.className = indices ? "" : "quiet";
    this.clear.hidden = !indices;
    this.chosen.classList.toggle("in-sight", Boolean(button));
    this.gallery.replaceChildren(...(indices ?? []).map((i) => this.tile(i)));
    this.refresh();
  }

  // A point's image, or its true class where there is none.
  tile(i) {
    const { samples } = this.shared;
    const verdicts = this.arms.map((arm, k) => `${arm.name}: ${samples.describe(i, this.predictions[k]).join(". ")}`);
    const [{ scatter }] = this.panels.list;
    const common = { title: verdicts.join("\n"), onpointerenter: () => scatter.hover(i), onpointerleave: (event) => scatter.leave(event), "--class": samples.colour(i) };
    if (!samples.sheet) return el("span", common, samples.truth(i));
    const side = samples.sheet.naturalWidth / samples.sheetColumns || 1;
    const tile = el("canvas", { ...common, width: side, height: side });
    samples.drawImage(tile.getContext("2d"), i, 0, 0, side);
    return tile;
  }

  refresh() {
    this.request ??= requestAnimationFrame(() => {
      this.request = null;
      this.panels.list.forEach(({ picture, scatter }, k) => {
        if (!picture) return scatter.draw(null);
        const [centres, view] = [this.shared.samples.centres(picture.xy), fit(picture, scatter.aspect)];
        scatter.draw({ ...picture, centres, view, predicted: this.predictions[k], showPrior: picture.kind !== "map" && !this.panels.list[k].isPlain });
      });
      this.root.dispatchEvent(new CustomEvent("gdvm-drawn", { composed: true, bubbles: true, detail: this }));
    });
  }

  destroy() {
    this.stop();
    cancelAnimationFrame(this.request);
    this.refresh = () => {};
    this.colouring.destroy();
    this.panels.destroy();
    this.root.remove();
  }
}

// The Lab's live view: plays a run's frames as they arrive.

import { captionPanel, key, stoppages } from "./captions.js";
import { Colouring } from "./colouring.js";
import { Curves } from "./curves.js";
import { el, Notice, readTheme, setText } from "./dom.js";
import { Lead } from "./lead.js";
import { ask } from "./network.js";
import { mixAll, mixScale } from "./numbers.js";
import { Panel, Panels } from "./panel.js";
import { Reel } from "./reel.js";
import { samplesFor } from "./tasks.js";
import { Transport } from "./transport.js";

const BOOKMARK = "gdvm-playhead";
const YIELD = 250; // Milliseconds.
const calm = matchMedia("(prefers-reduced-motion: reduce)");

function bookmark(value) {
  try {
    if (value) sessionStorage.setItem(BOOKMARK, JSON.stringify(value));
    return JSON.parse(sessionStorage.getItem(BOOKMARK));
  } catch {
    return null; // Storage is blocked: a reload then plays from the start.
  }
}

export default class LiveView {
  constructor(root, api) {
    // `reel` is on screen. `next` waits until it has the frame to take over at, so nothing blanks.
    Object.assign(this, { root, api, reel: null, next: null, data: null, hold: Infinity });
    this.shared = { hovered: null };
    const changed = () => this.refresh();
    this.transport = new Transport(changed);
    this.panels = new Panels((arm) => new Panel(arm, this.shared, changed));
    this.colouring = new Colouring(changed, (name) => this.send("label", name));
    this.curves = new Curves();
    this.notice = new Notice(() => this.send("retry", Date.now()));
    this.sentence = el("p", { className: "sentence" });
    this.key = el("p", { className: "key quiet" });
    root.className = "view live";
    root.append(this.transport.node, this.notice.node, this.sentence, this.colouring.node, this.panels.node, this.key, this.curves.node);
    this.lead = new Lead((data) => this.accept(data));
    this.onSetting = ({ detail }) => (detail.shown = this.runAhead(detail));
    addEventListener("gdvm-setting", this.onSetting);
  }

  // A slider was released: start its run now, and resolve once that is on screen.
  // If anything goes wrong, the slider's rerun of the page finds the same and says so.
  async runAhead(change) {
    if (!this.data || this.data.settings.steer) return;
    Object.assign(this, { change, yieldUntil: performance.now() + YIELD });
    this.lead.take({ [change.name]: change.value });
    const { settings, run, viewer } = this.data;
    const order = JSON.stringify({ settings: { ...settings, ...this.lead.ahead }, after: run.id });
    const options = { method: "POST", headers: { "content-type": "application/json" } };
    const data = await ask(`${this.api}/runs?${new URLSearchParams({ order, viewer })}`, options);
    if (data.error || this.change !== change) return;
    this.accept({ ...data, viewer });
    await new Promise((resolve) => (this.onShown = resolve));
  }

  update(data, send) {
    this.send = send;
    this.shared.theme = readTheme(this.root);
    this.colouring.receive(data.settings.label, data.run.data.name);
    this.lead.receive(data, data.settings);
    this.refresh();
  }

  accept(data) {
    const before = this.data;
    Object.assign(this, { data, change: null });
    if (data.run.id !== before?.run.id) this.load(data, before);
    this.hold = Infinity;
    if (data.betaPending) {
      // β changes at the frame that the playhead is about to reach, which waits there meanwhile.
      this.hold = Math.ceil(this.transport.position);
      this.send("steer", this.place().step);
    }
    this.refresh();
  }

  // Where the newest run stands, or will when it takes over.
  place() {
    const { next, reel, transport } = this;
    if (next?.start) return next.start;
    return { step: reel.run.steps[Math.ceil(transport.position)], playing: transport.playing };
  }

  load({ run, viewer, settings, lineage }, before) {
    let start = { step: 0, playing: true };
    if (!before && bookmark()?.run === run.id) start = bookmark();
    // A steered run has no start of its own: it takes over wherever the playhead is by then.
    if (settings.steer && lineage === before?.lineage) start = this.next?.start;
    const latest = this.next?.reel ?? this.reel;
    latest?.stop();
    const samples = samplesFor(this.api, run, latest?.samples, () => this.refresh());
    this.next = { start, reel: new Reel(this.api, viewer, run, samples, () => this.refresh()) };
  }

  takeOverIfReady({ reel }) {
    const { step, playing } = this.place();
    const index = Math.max(0, reel.run.steps.findLastIndex((other) => other <= step));
    if (reel.frames.length <= index && !reel.complete) return;
    const old = this.reel?.run;
    Object.assign(this, { reel, next: null, yieldUntil: 0, moving: false });
    this.shared.samples = reel.samples;
    this.panels.show(reel.run.arms);
    if (old?.data.name !== reel.run.data.name || old?.latentDim !== reel.run.latentDim) this.panels.resetZoom();
    this.colouring.show(reel.samples);
    this.key.replaceChildren(...key(reel));
    this.transport.seek(index, playing);
  }

  // Something other than the playhead has changed.
  refresh() {
    this.stale = true;
    this.request ??= requestAnimationFrame((now) => this.tick(now));
  }

  tick(now) {
    const { next, transport } = this;
    if (next) this.takeOverIfReady(next);
    // A run that is about to be replaced leaves the processor to its successor.
    if (now < this.yieldUntil) return void (this.request = requestAnimationFrame((later) => this.tick(later)));
    const seconds = this.moving ? Math.min((now - this.then) / 1000, 0.25) : 0;
    const { reel } = this;
    let limit = Math.min(this.hold, Math.max(0, (reel?.frames.length ?? 0) - 1));
    if (this.next) limit = Math.min(limit, Math.ceil(transport.position));
    this.moving = transport.advance(seconds, limit);
    this.then = now;
    this.request = this.moving ? requestAnimationFrame((later) => this.tick(later)) : null;

    const index = Math.floor(transport.position);
    if (this.stale || index !== this.index) this.describe(index);
    if (reel) this.draw(index, calm.matches ? 0 : transport.position - index);
    Object.assign(this, { stale: false, index });
    if (!this.next && reel.frames.length > 1) this.onShown?.();
  }

  describe(index) {
    const { reel, transport } = this;
    const latest = this.next?.reel ?? reel;
    this.notice.show(latest.trouble || stoppages(latest), latest.failed);
    transport.show(reel ?? latest, latest);
    if (!reel) return;
    setText(this.sentence, reel.frames[index]?.sentence ?? "");
    this.colouring.describe(reel.samples.remark(reel, index));
    const halves = this.panels.list.map(({ scatter }, k) => scatter.zoomed?.half ?? reel.half(k, index, scatter.aspect));
    this.panels.list.forEach((panel, k) => captionPanel(panel, reel, k, index, halves[k] / halves.at(-1)));
    this.curves.draw({ reel, index, theme: this.shared.theme });
    bookmark({ run: reel.run.id, step: reel.run.steps[index], playing: transport.playing });
    Object.assign(this.root.dataset, { run: reel.run.id, frame: index, frames: reel.frames.length });
  }

  draw(index, t) {
    const { reel } = this;
    const scenes = this.panels.list.map(({ scatter }, k) => {
      const [from, to] = [reel.arm(k, index), reel.arm(k, index + 1)];
      if (!from) return null;
      const half = mixScale(reel.half(k, index, scatter.aspect), reel.half(k, index + 1, scatter.aspect), t);
      const scene = { kind: reel.run.latentDim === 1 ? "strip" : "plane", view: { x: 0, y: 0, half } };
      for (const part of ["xy", "covariance", "head", "stars"]) scene[part] = mixAll(from[part], to[part], t);
      scene.centres = mixAll(reel.samples.centres(from.xy), reel.samples.centres(to.xy), t);
      return { ...scene, predicted: from.predicted, showPrior: true };
    });
    const narrow = scenes.at(-1) && (this.panels.list.at(-1).scatter.zoomed ?? scenes.at(-1).view);
    scenes.forEach((scene, k) => {
      if (narrow && scene && scene.view.half > 1.4 * narrow.half) scene.inset = { ...narrow, colour: reel.run.arms.at(-1).colour };
      this.panels.list[k].scatter.draw(scene);
    });
    this.root.dispatchEvent(new CustomEvent("gdvm-drawn", { composed: true, bubbles: true, detail: this }));
  }

  destroy() {
    (this.next?.reel ?? this.reel)?.stop();
    removeEventListener("gdvm-setting", this.onSetting);
    this.lead.drop();
    this.change = null;
    cancelAnimationFrame(this.request);
    this.refresh = () => {};
    this.panels.destroy();
    this.colouring.destroy();
    this.curves.destroy();
    this.root.remove();
  }
}

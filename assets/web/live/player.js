// Plays a run's frames as they arrive from a source (see sources.js). It knows nothing of the app.

import { captionPanel, key, queueing, stoppages } from "./captions.js";
import { Colouring } from "../core/colouring.js";
import { Curves } from "./curves.js";
import { el, Notice, setText } from "../core/dom.js";
import { Panels } from "../core/panel.js";
import { Panes } from "./panes.js";
import { LivePanel } from "./live_panel.js";
import { Measure } from "./measure.js";
import { ProjectionSwitch } from "./projection.js";
import { Reel } from "./reel.js";
import { blend, Crossfade, sceneAt } from "./scenes.js";
import { samplesFor } from "../core/tasks.js";
import { SaveMenu } from "../slides/save_menu.js";
import { Sentence } from "./sentence.js";
import { Transport } from "./transport.js";
import { TypeFitter } from "./type_fitter.js";

const GLIDE = 160; // Milliseconds from one still to the next.
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export class Player {
  constructor(root) {
    // `reel` is on screen. `next` waits until it has the frame to take over at, so nothing blanks.
    // `still` is another reel of the same points, whose last frame covers `reel` for the moment.
    Object.assign(this, { root, reel: null, next: null, still: null, hold: Infinity, send: null });
    this.shared = { hovered: null, scrolls: true };
    const changed = () => this.refresh();
    this.transport = new Transport(changed, () => this.send("live", Date.now()));
    this.panels = new Panels((arm) => new LivePanel(arm, this.shared, changed));
    this.colouring = new Colouring(changed, (name) => this.send?.("label", name));
    this.measure = new Measure(changed, (key) => this.send?.("measure", key));
    this.projection = new ProjectionSwitch(changed, (name, value) => this.send?.(name, value));
    this.transport.speed.after(...this.projection.nodes);
    this.crossfade = new Crossfade();
    this.curves = new Curves(this.measure, changed);
    this.panes = new Panes(this);
    this.curves.menus.prepend(this.panes.menu);
    this.notice = new Notice(() => this.send("retry", Date.now()));
    this.queue = el("p", { className: "queue", role: "status", hidden: true });
    this.caveat = el("p", { className: "caveat", hidden: true });
    this.sentence = new Sentence();
    this.fitter = new TypeFitter(root, this.panels.node);
    this.save = new SaveMenu(this);
    this.transport.node.append(this.save.node);
    this.key = el("p", { className: "key quiet" });
    root.className = "view live";
    const board = el("div", { className: "board" }, this.panels.node, this.key, this.curves.menus, this.curves.node, this.panes.node);
    root.append(this.transport.node, this.notice.node, this.queue, this.caveat, this.sentence.node, this.colouring.node, board);
    // Out of sight the playhead waits, so that a reader who scrolls down misses nothing.
    this.watcher = new IntersectionObserver((entries) => {
      this.unseen = !entries.at(-1).isIntersecting;
      changed();
    });
    this.watcher.observe(root);
  }

  play(run, source, { step = 0, playing = true } = {}) {
    this.colouring.receive("", run.data.name);
    this.cue(run, source, { step, playing });
    this.refresh();
  }

  // Without a `start`, the run takes over wherever the playhead is by then.
  cue(run, source, start) {
    const latest = this.next?.reel ?? this.reel;
    latest?.stop();
    const samples = samplesFor(run, source.sheet, latest?.samples, () => this.refresh());
    this.next = { start, reel: new Reel(run, source, samples, () => this.refresh()) };
    this.projection.applyTo(this.next.reel);
  }

  // Where the newest run stands, or will when it takes over.
  place() {
    const { next, reel, transport } = this;
    if (next?.start) return next.start;
    return { step: reel.run.steps[Math.ceil(transport.position)], playing: transport.playing };
  }

  // For the newest run, even if it is still training or has not taken over yet.
  goToEnd() {
    if (this.next) this.next.pinned = true;
    this.transport.pin();
  }

  takeOverIfReady({ reel, pinned }) {
    const { step, playing } = this.place();
    const index = Math.max(0, reel.run.steps.findLastIndex((other) => other <= step));
    if (reel.frames.length <= index && !reel.complete) return;
    if (!reel.canShow(index)) return;
    const old = this.reel?.run;
    Object.assign(this, { reel, next: null, still: null, yieldUntil: 0, moving: false, stale: true });
    this.shared.samples = reel.samples;
    this.panels.show(reel.run.arms);
    if (old?.data.name !== reel.run.data.name || old?.latentDim !== reel.run.latentDim) this.panels.resetZoom();
    this.colouring.show(reel.samples);
    Object.assign(this.caveat, { textContent: reel.run.data.caveat ?? "", hidden: !reel.run.data.caveat });
    this.transport.seek(Math.min(index, Math.max(0, reel.frames.length - 1)), playing);
    if (pinned) this.transport.pin();
  }

  cover(still) {
    if (still === this.still) return;
    const from = this.panels.list.map(({ scatter }) => scatter.scene);
    Object.assign(this, { still, glide: { from, began: performance.now() } });
    this.refresh();
  }

  // Something other than the playhead has changed.
  refresh() {
    this.stale = true;
    this.request ??= requestAnimationFrame((now) => this.tick(now));
  }

  tickNow() {
    cancelAnimationFrame(this.request);
    this.tick(performance.now());
  }

  tick(now) {
    const { next, transport } = this;
    const again = () => requestAnimationFrame((later) => this.tick(later));
    for (const each of [this.reel, this.still, next?.reel]) if (each) this.projection.applyTo(each);
    if (next) this.takeOverIfReady(next);
    // A run that is about to be replaced leaves the processor to its successor.
    if (now < this.yieldUntil) return void (this.request = again());
    const seconds = this.moving ? Math.min((now - this.then) / 1000, 0.25) : 0;
    const { reel, still } = this;
    let limit = Math.min(this.hold, Math.max(0, (reel?.frames.length ?? 0) - 1));
    if (this.next) limit = Math.min(limit, Math.ceil(transport.position));
    transport.keepUp(limit);
    if (reel) limit = Math.min(limit, reel.maps.limit(reel.frames, transport.position, now));
    const glided = still && !calm.matches ? Math.min(1, (performance.now() - this.glide.began) / GLIDE) : 1;
    this.moving = !still && !this.unseen && transport.advance(seconds, limit);
    this.then = now;
    this.request = this.moving || glided < 1 ? again() : null;
    if (!reel && !this.next) return;

    const index = still ? still.frames.length - 1 : Math.floor(transport.position);
    if (reel && !reel.canShow(index)) return;
    if (this.stale || index !== this.index) this.describe(still ?? reel, index);
    const scenes = (shown, at) => this.panels.list.map(({ scatter }, k) => sceneAt(shown, k, at, scatter.aspect));
    if (still) this.draw(this.glide.from, scenes(still, index), glided);
    else if (reel) this.draw(scenes(reel, index), scenes(reel, index + 1), calm.matches ? 0 : transport.position - index);
    Object.assign(this, { stale: false, index });
  }

  describe(reel, index) {
    const { transport } = this;
    const latest = this.next?.reel ?? this.reel;
    const unmapped = latest.maps.track?.message ?? "";
    this.notice.show(latest.trouble || stoppages(latest) || unmapped || this.projection.classes.problem(latest), Boolean((latest.failed || (unmapped && !latest.trouble)) && this.send));
    setText(this.queue, queueing(latest, Boolean(this.next && reel)));
    this.queue.hidden = !latest.place;
    this.root.classList.toggle("superseded", Boolean(this.next && !this.still));
    this.root.classList.toggle("other-data", latest.run.data.name !== this.reel?.run.data.name);
    this.root.dataset.place = latest.place || "";
    transport.show(this.reel ?? latest, latest, this.still);
    this.save.update();
    if (!reel) return;
    this.projection.show(reel, index);
    this.sentence.show(reel.frames[index]?.sentence ?? "");
    this.key.replaceChildren(...key(reel, index, this.shared.scrolls));
    this.colouring.describe(reel.samples.remark(reel, index));
    this.panes.describe(reel, index);
    this.curves.draw({ reel, index, theme: this.shared.theme });
    const halves = this.panels.list.map(({ scatter }, k) => (reel.map(k, index) ? NaN : (scatter.zoomed?.half ?? reel.half(k, index, scatter.aspect))));
    this.panels.list.forEach((panel, k) => captionPanel(panel, reel, k, index, halves[k] / halves.at(-1), this.measure));
    if (!this.still) Object.assign(this.root.dataset, { run: reel.run.id, frame: index, frames: reel.frames.length });
  }

  draw(from, to, t) {
    const now = performance.now();
    const scenes = to.map((scene, k) => this.crossfade.ease(this.panels.list[k].scatter, blend(from[k], scene, t), now, !calm.matches && !this.panels.list[k].scatter.slideAspect));
    if (now < this.crossfade.until) this.request ??= requestAnimationFrame((later) => this.tick(later));
    const narrow = scenes.at(-1) && scenes.at(-1).kind !== "map" && (this.panels.list.at(-1).scatter.zoomed ?? scenes.at(-1).view);
    scenes.forEach((scene, k) => {
      const index = this.still ? this.still.frames.length - 1 : Math.floor(this.transport.position);
      if (scene) for (const part of [this.poke, this.panes]) part?.decorate(scene, k, index);
      if (narrow && scene && scene.kind !== "map" && scene.view.half > 1.4 * narrow.half) scene.inset = { ...narrow, colour: this.reel.run.arms.at(-1).colour };
      this.panels.list[k].draw(scene);
    });
    this.root.dispatchEvent(new CustomEvent("gdvm-drawn", { composed: true, bubbles: true, detail: this }));
  }

  destroy() {
    (this.next?.reel ?? this.reel)?.stop();
    cancelAnimationFrame(this.request);
    this.refresh = () => {};
    this.watcher.disconnect();
    this.panels.destroy();
    this.colouring.destroy();
    this.curves.destroy();
    this.panes.destroy();
    this.fitter.destroy();
    this.root.remove();
  }
}

// The live view in the app: a player that follows the page's settings and its sliders.

import { Ahead } from "./ahead.js";
import { bookmark } from "../core/bookmark.js";
import { readTheme } from "../core/dom.js";
import { Intro } from "./intro.js";
import { Lead } from "../core/lead.js";
import { ask, ordering, POST } from "../core/network.js";
import { Luck } from "./luck.js";
import { Player } from "./player.js";
import { Poke } from "./poke.js";
import { Shortcuts } from "./shortcuts.js";
import { serverSource } from "../core/sources.js";
import { Sweep } from "./sweep.js";

const YIELD = 250; // Milliseconds.
const narrow = matchMedia("(width < 768px)"); // Here Streamlit's sidebar covers the page.

export default class LiveView extends Player {
  constructor(root, api) {
    super(root);
    Object.assign(this, { api, data: null, dragged: null, sweep: null });
    this.transport.offersLive = true;
    this.shortcuts = new Shortcuts(this);
    root.append(this.shortcuts.node);
    this.intro = new Intro({ openStop: (stop) => this.send("stop", stop), openLandscape: () => this.send("landscape", true), openLessons: () => this.send("lessons", true) });
    root.prepend(this.intro.node);
    this.luck = new Luck(api, () => this.refresh(), (on) => this.send("luck", on));
    this.transport.node.append(this.luck.button);
    this.sentence.node.after(this.luck.node);
    this.curves.choice.keep = (text) => this.send("curves", text);
    this.poke = new Poke(this);
    this.ahead = new Ahead(api, () => (this.reel?.complete && !(this.next || this.change || this.unseen || document.hidden) ? this.data : null));
    this.lead = new Lead((data) => (root.classList.remove("ahead"), this.accept(data)));
    this.listening = new AbortController();
    narrow.addEventListener("change", () => this.reportWidth(), { signal: this.listening.signal });
    // A page may have several views, each with sliders of its own.
    const listen = (type, act) => addEventListener(type, ({ detail }) => detail.form === this.data?.form && act(detail), { signal: this.listening.signal });
    listen("gdvm-setting", (change) => (change.shown = this.runAhead(change)));
    listen("gdvm-playhead", (asked) => (asked.place = this.placeInEpochs()));
    listen("gdvm-dragging", ({ name, value }) => {
      if (name === "beta") this.dragged = value;
      if (name === "latent_dim") this.poke.draggedDim = value;
      this.refresh();
    });
  }

  // A slider was released: start its run now, and resolve once that is on screen.
  // If anything goes wrong, the slider's rerun of the page finds the same and says so.
  async runAhead(change) {
    if (this.data.settings.steer) return;
    Object.assign(this, { change, yieldUntil: performance.now() + YIELD });
    if (change.name === "latent_dim") delete this.lead.ahead.beta; // The dimension carries β away from that value.
    this.lead.take({ [change.name]: change.value });
    this.root.classList.add("ahead");
    this.luck.turn(false);
    const { settings, run, viewer } = this.data;
    const order = { settings, changes: this.lead.ahead, after: run.id };
    const data = await ask(ordering(`${this.api}/runs`, order, viewer), POST);
    if (data.error || this.change !== change) return;
    this.accept({ ...this.data, ...data });
    await new Promise((resolve) => (this.onShown = resolve));
  }

  update(data, send) {
    this.send = send;
    this.root.classList.toggle("large", Boolean(data.shortcuts));
    this.root.style.setProperty("--height", data.height ? `${data.height}px` : "");
    this.shared.scrolls = Boolean(data.height);
    this.intro.show(data.intro);
    this.shortcuts.offer(data.shortcuts);
    this.save.encoder = { api: this.api, megabytes: data.uploadMegabytes };
    this.shared.theme = readTheme(this.root);
    this.colouring.receive(data.settings.label, data.run.data.name);
    this.measure.receive(data.settings.measure);
    this.curves.choice.usualCount = data.height ? Infinity : data.shortcuts ? 3 : 4; // So many fit beside the Lab's panels.
    this.curves.choice.receive(data.settings.curves);
    this.poke.receive(data.settings);
    this.panes.receive(data.settings);
    this.luck.receive(data.settings.luck);
    this.projection.receive(data.settings.view, data.settings.classes);
    this.lead.receive(data, data.settings);
    this.reportWidth();
    this.refresh();
  }

  // A page that places its controls by the window's width says which width it has assumed.
  reportWidth() {
    if (this.lead.latest?.narrow === !narrow.matches) this.send("narrow", narrow.matches);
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

  load({ run, viewer, settings, lineage, form }, before) {
    let start = { step: 0, playing: true };
    if (settings.playhead >= 0) start = { step: Math.round(settings.playhead * run.stepsPerEpoch), playing: false };
    // A reload goes on where it was, but a link with another playhead has the last word.
    if (!before && bookmark(form)?.run === run.id && bookmark(form).linked === settings.playhead) start = bookmark(form);
    // A steered run has no start of its own: it takes over wherever the playhead is by then.
    if (settings.steer && lineage === before?.lineage) start = this.next?.start;
    this.cue(run, serverSource(this.api, run, viewer), start);
  }

  placeInEpochs() {
    const { step, playing } = this.place();
    return { epoch: step / this.data.run.stepsPerEpoch, playing };
  }

  // While β is dragged, the sweep covers the run. It stays until the run of the released β is there.
  followSlider() {
    const { data, reel, dragged } = this;
    if (!reel) return;
    // The sweep is fetched after the first run’s frames, which it would otherwise hold up.
    if (data.sweep && data.sweep !== this.sweep?.name && (reel.complete || dragged !== null)) this.sweep = new Sweep(this.api, data.sweep, () => this.refresh());
    if (this.reel.run.id === data.run.id) this.sweepFits = data.sweep;
    if (dragged !== null && data.sweep && data.sweep === this.sweepFits) this.cover(this.sweep.reel(dragged, reel.samples));
    else if (!this.change && !this.next) this.cover(null);
  }

  tick(now) {
    this.followSlider();
    super.tick(now);
    if (!this.next && this.reel?.frames.length > 1) this.onShown?.();
  }

  takeOverIfReady(next) {
    super.takeOverIfReady(next);
    if (!this.next) this.followSlider();
  }

  describe(shown, index) {
    this.ahead.follow();
    this.luck.follow(this.data);
    this.luck.describe(this.measure.chosen?.key);
    this.curves.bands = this.still ? null : this.luck.bandsOf(shown?.run);
    super.describe(shown, index);
    this.poke.describe();
    const { reel, transport, data } = this;
    if (!reel || this.still) return;
    bookmark(data.form, { run: reel.run.id, step: reel.run.steps[index], playing: transport.playing, linked: data.settings.playhead });
    if (transport.atEnd && !reel.run.recorded && !this.next && this.unfolded !== reel) {
      this.unfolded = reel; // The Runs page lists what was watched to its end.
      ask(ordering(`${this.api}/watched`, reel.run.id, data.viewer), POST);
    }
    // A page that explains the run hears when training has ended, and when it has been watched.
    if (!data.explained || !reel.complete || this.next || reel.run.id !== this.lead.latest.run.id) return;
    const told = `${reel.run.id} ${reel.failed} ${transport.atEnd || this.watched === reel}`;
    if (transport.atEnd) this.watched = reel;
    if (told !== this.told) this.send("progress", { run: reel.run.id, watched: this.watched === reel });
    this.told = told;
  }

  destroy() {
    this.listening.abort();
    this.shortcuts.destroy();
    this.poke.destroy();
    this.luck.destroy();
    this.ahead.destroy();
    this.lead.drop();
    this.change = null;
    super.destroy();
  }
}

// A player's "Save" button. The browser makes each file, so a rerun of the page cannot lose one.

import { el, setText } from "../core/dom.js";
import { download } from "../core/download.js";
import { gifOf } from "./gif.js";
import { Slides } from "./slide.js";

const WIDTH = 1920;

export class SaveMenu {
  /** @param {import("./snapshots.js").Player} player */
  constructor(player) {
    this.player = player;
    /** @type {import("./gif.js").Encoder | null} Without a server there is no GIF. */
    this.encoder = null;
    this.busy = false;
    const frame = () => new Slides(player, [Math.floor(player.transport.position)]);
    const png = () => this.save("png", () => frame().png(0, WIDTH));
    const svg = () => this.save("svg", async () => frame().svg(0, WIDTH));
    this.gif = el("button", { onclick: () => this.saveRun() });
    this.status = el("p", { className: "quiet", role: "status" });
    /** @type {HTMLInputElement} */
    this.sentence = el("input", { type: "checkbox", checked: true });
    /** @type {HTMLSelectElement} */
    this.curve = el("select", { ariaLabel: "Curve on the slide" });
    this.menu = el(
      "div",
      { className: "menu", hidden: true },
      el("label", {}, this.sentence, "With the sentence"),
      el("label", {}, "Curve", this.curve),
      el("button", { onclick: png }, "This frame as PNG"),
      el("button", { onclick: svg }, "This frame as SVG"),
      this.gif,
      this.status,
    );
    const onclick = () => this.toggle();
    const title = "Save a picture or an animation for a slide";
    this.button = el("button", { onclick, title, ariaExpanded: false, disabled: true }, "Save");
    this.node = el("div", { className: "save" }, this.button, this.menu);
    this.node.onkeydown = (/** @type {KeyboardEvent} */ { key }) => {
      if (key === "Escape") this.close();
    };
    this.dismiss = (/** @type {Event} */ event) => {
      if (!event.composedPath().includes(this.node)) this.open(false);
    };
  }

  /** Offers what the player's run allows by now. */
  update() {
    const { reel, next } = this.player;
    this.button.disabled = !reel?.frames.length;
    const { complete = true, message = "" } = reel?.maps.track ?? {};
    const ready = reel?.complete && !next && (complete || message);
    Object.assign(this.gif, { hidden: !this.encoder, disabled: this.busy || !ready });
    setText(this.gif, `The whole run as GIF${ready ? "" : ", once it is ready"}`);
  }

  /** Opening pauses, so that the frame which is saved is the one that was seen. */
  toggle() {
    const { transport } = this.player;
    if (this.menu.hidden) transport.seek(Math.round(transport.position), false);
    this.player.refresh();
    this.offerCurves();
    this.open(this.menu.hidden);
  }

  offerCurves() {
    /** @type {{ metric: string, title: string }[]} */
    const charts = [{ metric: "", title: "None" }, ...this.player.reel.run.charts];
    const chosen = this.curve.value;
    const options = charts.map(({ metric, title }) =>
      el("option", { value: metric, selected: metric === chosen }, title),
    );
    this.curve.replaceChildren(...options);
  }

  /** @returns {import("./slide.js").Contents} */
  contents() {
    const { reel, curves } = this.player;
    const chart = reel.run.charts.find(
      (/** @type {{ metric: string }} */ { metric }) => metric === this.curve.value,
    );
    return { sentence: this.sentence.checked, chart: chart ? curves.inMeasure(chart) : null };
  }

  /** @param {boolean} open */
  open(open) {
    this.menu.hidden = !open;
    this.button.ariaExpanded = open;
    if (open) addEventListener("pointerdown", this.dismiss);
    else removeEventListener("pointerdown", this.dismiss);
  }

  close() {
    if (this.menu.matches(":focus-within")) this.button.focus();
    this.open(false);
  }

  async saveRun() {
    const { player, encoder } = this;
    if (!encoder) return;
    this.setBusy(true);
    await this.save("gif", () => gifOf(player, encoder, (text) => setText(this.status, text)));
    this.setBusy(false);
  }

  /** @param {boolean} busy */
  setBusy(busy) {
    this.busy = this.button.ariaBusy = busy;
    this.update();
  }

  /** @param {string} suffix @param {() => Promise<Blob>} make */
  async save(suffix, make) {
    const { reel, transport } = this.player;
    const moment = suffix === "gif" ? "" : transport.epoch.textContent.split(" of ")[0];
    const data = reel.run.data.title ?? reel.run.data.name;
    const name = `gdvm ${data} ${moment}`.trim().replace(/[^\p{L}\p{N}.]+/gu, "-");
    try {
      download(await make(), `${name}.${suffix}`);
      setText(this.status, "");
      this.close();
    } catch (error) {
      setText(this.status, `Not saved. ${error instanceof Error ? error.message : error}`);
      this.open(true);
    }
  }
}

// A `maps` step in the app: the server trains the network, and then projects its latent space.

import { el, Notice, setText } from "../../core/dom.js";
import { hint, Progress, setHtml } from "../parts.js";
import { Controls } from "./controls.js";
import { openingPlace, orderOf, request } from "./requests.js";

/** @import { Desk, ExperimentBlock } from "../types.js" */
/** @import { App } from "./requests.js" */

const PAUSE = 400; // Milliseconds between requests while the server works.

export class ServerProjections {
  /** @param {ExperimentBlock} block @param {Desk} desk @param {App} app */
  constructor(block, desk, app) {
    this.block = block;
    this.desk = desk;
    this.app = app;
    this.wanted = openingPlace(desk, [...block.controlNames, "umap"]);
    /** @type {string | null} */
    this.trainedRun = null;
    this.timer = 0;
    this.latestOrder = {};
    this.controls = new Controls("projections", (name, value) => {
      this.wanted = { ...this.wanted, [name]: value };
      desk.moved(this.wanted);
      desk.show(null);
      this.ask();
    });
    /** @type {any} */
    this.notice = new Notice(() => this.ask(true));
    this.figure = el("div");
    this.note = hint();
    this.progress = new Progress();
    const parts = [this.notice.node, this.figure, this.note, this.progress.node];
    this.node = el("div", { className: "experiment projected" }, this.controls.node, ...parts);
  }

  get place() {
    return this.controls.place;
  }

  start() {
    this.ask();
  }

  async ask(retry = false) {
    const { block, desk, app } = this;
    clearTimeout(this.timer);
    const order = {
      ...orderOf(block, desk, app),
      place: this.wanted,
      after: this.trainedRun,
      retry,
    };
    this.latestOrder = order;
    const answer = await request(`${app.api}/lessons/projections`, order).catch((error) => ({
      failure: error.message,
    }));
    if (order !== this.latestOrder) return;
    this.notice.show(answer.failure ?? "", true);
    this.progress.show(answer.progress);
    if (answer.failure) return;
    this.trainedRun = answer.trainedRun;
    this.controls.show(answer.controls);
    if (answer.html) setHtml(this.figure, answer.html);
    setText(this.note, answer.note ?? "");
    if (answer.progress) this.timer = setTimeout(() => this.ask(), PAUSE);
    if (!answer.run) return;
    desk.sheet.addRun(answer.run);
    desk.show(answer.run);
  }

  destroy() {
    clearTimeout(this.timer);
    this.latestOrder = {};
    this.controls.destroy();
  }
}

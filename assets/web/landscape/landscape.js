// The landscape's button and dialog, for the app and for a published site.

import { el, Notice, setText } from "../core/dom.js";
import { gridTable } from "./grid.js";
import { showOnTracks } from "./track.js";

/** @import { Grid } from "./grid.js" */

/** @typedef {{ key: string, title: string, separation?: string }} Option */
/** @typedef {{ link: Record<string, string>, file?: string }} CellRun */

/**
 * @typedef {object} Described What gdvm/views/landscape.py sends.
 * @property {Option[]} sizes
 * @property {Option[]} opponents
 * @property {Option[]} measures
 * @property {string[]} weights
 * @property {number[]} dimensions
 * @property {Record<string, Grid>} grids By size, opponent and measure.
 * @property {Record<string, CellRun[][]>} runs By size and opponent.
 * @property {string[]} how
 * @property {string} [withoutRuns] Why the cells cannot be opened, if they cannot.
 */

/**
 * @typedef {object} Lab Where the Lab's controls stand.
 * @property {string} data
 * @property {number} n_train
 * @property {number} latent_dim
 * @property {string} [form]
 * @property {boolean} applies Whether its other settings are those of the landscape.
 */

/**
 * @typedef {object} Host
 * @property {(data: string) => Promise<Described | { error: string }>} load
 * @property {(run: CellRun) => void} openRun
 * @property {(isOpen: boolean) => void} toggled Puts that in the link.
 */

const HINT = "Choose one to watch its run in the Lab.";

class Menu {
  /** @param {string} label @param {() => void} onchange */
  constructor(label, onchange) {
    /** @type {HTMLSelectElement} */
    this.select = el("select", { ariaLabel: label, onchange });
    this.node = el("label", {}, el("strong", {}, label), this.select);
  }

  get key() {
    return this.select.value;
  }

  /** @param {Option[]} options @param {string} [wanted] */
  offer(options, wanted = this.key) {
    this.select.replaceChildren(...options.map((o) => el("option", { value: o.key }, o.title)));
    this.select.value = (options.find(({ key }) => key === wanted) ?? options[0]).key;
  }
}

/** @param {Option[]} sizes @param {number} wanted */
function nearestSize(sizes, wanted) {
  const distance = (/** @type {Option} */ { key }) => Math.abs(Math.log(Number(key) / wanted));
  return sizes.reduce((best, size) => (distance(size) < distance(best) ? size : best)).key;
}

function legend() {
  const entries = {
    "outcome better": "GDVM is better",
    "outcome worse": "GDVM is worse",
    "outcome unclear": "could be luck",
    "outcome tuned": "tuned: β chosen on validation data",
  };
  const keys = Object.entries(entries).map(([className, text]) =>
    el("span", {}, el("i", { className }), text),
  );
  return el("p", { className: "legend quiet" }, ...keys, el("span", {}, "* z has collapsed"));
}

export class Landscape {
  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    /** @type {Map<string, Described>} */
    this.loaded = new Map();
    /** @type {Option[]} */
    this.sets = [];
    /** @type {Lab | null} */
    this.lab = null;
    this.data = new Menu("Data", () => this.showData(Number(this.size.key)));
    this.size = new Menu("Training examples", () => this.draw());
    this.opponent = new Menu("Against", () => this.draw());
    this.measure = new Menu("Measure", () => this.draw());
    const menus = [this.data, this.size, this.opponent, this.measure].map(({ node }) => node);
    /** @type {any} */
    this.notice = new Notice(() => {});
    this.sentence = el("p", { className: "finding", role: "status" });
    this.table = el("div");
    this.detail = el("p", { className: "cell-detail" });
    this.how = el("div", { className: "quiet" });
    const how = el("details", {}, el("summary", {}, "How it was measured"), this.how);
    this.body = el("div", { hidden: true }, this.sentence, this.table, legend(), this.detail, how);
    const title = "Where does GDVM help?";
    const close = el("button", { onclick: () => this.toggle(false) }, "Close");
    /** @type {HTMLDialogElement} */
    this.dialog = el(
      "dialog",
      { className: "landscape", ariaLabel: title },
      el("header", {}, el("h2", {}, title), close),
      el("div", { className: "menus" }, ...menus),
      this.notice.node,
      this.body,
    );
    this.dialog.oncancel = () => this.toggle(false);
    const hint = "The landscape: GDVM’s wins and losses at each β and dimension";
    const button = el("button", { title: hint, onclick: () => this.toggle(true) }, title);
    this.trackKey = el("p", { className: "quiet track-key" });
    const parts = [button, this.trackKey, this.dialog];
    this.node = el("div", { className: "view landscape-opener" }, ...parts);
  }

  /** @param {Option[]} sets The data sets of the menu. @param {Lab} lab */
  async follow(sets, lab) {
    const isOtherData = lab.data !== this.lab?.data;
    Object.assign(this, { sets, lab });
    this.drawTrack();
    if (!isOtherData) return;
    await this.load(lab.data);
    this.drawTrack();
  }

  /** The reader has opened or closed it. @param {boolean} isOpen */
  toggle(isOpen) {
    this.setOpen(isOpen);
    this.host.toggled(isOpen);
  }

  /** @param {boolean} isOpen */
  setOpen(isOpen) {
    if (!isOpen) this.dialog.close();
    if (!isOpen || this.dialog.open || !this.lab) return;
    this.dialog.showModal();
    this.data.offer(this.sets, this.lab.data);
    this.showData(this.lab.n_train);
  }

  /** Returns why there is no landscape, or "". @param {string} data */
  async load(data) {
    const answer = this.loaded.get(data) ?? (await this.host.load(data));
    if ("error" in answer) return answer.error;
    this.loaded.set(data, answer);
    return "";
  }

  /** Show the menu's data set, at the size nearest to this one. @param {number} size */
  async showData(size) {
    const data = this.data.key;
    this.dialog.ariaBusy = "true";
    const error = await this.load(data);
    if (data !== this.data.key) return;
    this.dialog.ariaBusy = null;
    const landscape = this.loaded.get(data);
    this.notice.show(error, false);
    for (const node of [this.body, this.size.node, this.opponent.node, this.measure.node]) {
      node.hidden = !landscape;
    }
    if (!landscape) return;
    this.size.offer(landscape.sizes, nearestSize(landscape.sizes, size || this.lab?.n_train || 1));
    this.opponent.offer(landscape.opponents);
    this.measure.offer(landscape.measures);
    this.how.replaceChildren(...landscape.how.map((text) => el("p", {}, text)));
    this.draw();
  }

  draw() {
    const landscape = this.loaded.get(this.data.key);
    if (!landscape) return;
    const pairing = `${this.size.key} ${this.opponent.key}`;
    const grid = landscape.grids[`${pairing} ${this.measure.key}`];
    const { separation } = landscape.measures[this.measure.select.selectedIndex];
    const choose = (/** @type {number} */ row, /** @type {number} */ column) => {
      if (landscape.withoutRuns) return;
      const { link, file } = landscape.runs[pairing][row][column];
      this.setOpen(false);
      this.host.openRun({ link: separation ? { ...link, measure: separation } : link, file });
    };
    const point = (/** @type {{ detail: string }} */ { detail }) =>
      setText(this.detail, `${detail} ${landscape.withoutRuns ?? ""}`);
    setText(this.sentence, grid.sentence);
    setText(this.detail, `${grid.caption} ${landscape.withoutRuns ?? HINT}`);
    this.table.replaceChildren(gridTable(grid, landscape, { point, choose }));
    this.drawTrack();
  }

  /** The Lab's row, for the opponent and the measure that were chosen last. */
  get labRow() {
    const { lab } = this;
    const landscape = lab?.applies ? this.loaded.get(lab.data) : undefined;
    if (!lab || !landscape) return null;
    const chosen = (/** @type {Option[]} */ options, /** @type {Menu} */ menu) =>
      (options.find(({ key }) => key === menu.key) ?? options[0]).key;
    const opponent = chosen(landscape.opponents, this.opponent);
    const measure = chosen(landscape.measures, this.measure);
    const grid = landscape.grids[`${lab.n_train} ${opponent} ${measure}`];
    const cells = grid?.rows[landscape.dimensions.indexOf(lab.latent_dim)];
    return cells ? { form: lab.form, title: grid.title, cells } : null;
  }

  drawTrack() {
    const row = this.labRow;
    showOnTracks(row);
    setText(this.trackKey, row ? `On β’s track: ${row.title}, ✓\u00a0better or ✗\u00a0worse.` : "");
  }

  destroy() {
    this.lab = null;
    this.drawTrack();
    this.node.remove();
  }
}

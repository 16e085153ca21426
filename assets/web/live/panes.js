// The menu of what stands beside the scatters: the curves, or one of the panes that replace them.

import { el } from "../core/dom.js";
import { Lead } from "../core/lead.js";
import { Decoder } from "./decoder.js";
import { InformationPlane } from "./information_plane.js";
import { Robustness } from "./robustness.js";
import { Uncertainty } from "./uncertainty.js";

/**
 * @typedef {Record<string, any>} Settings Parameters of the Lab's link, among them `show`.
 *
 * @typedef {object} Pane
 * @property {HTMLElement} node
 * @property {(reel: any, index: number) => void} describe Called whenever the view has changed.
 * @property {(scene: any, k: number, index: number) => void} [decorate] Changes panel k's scene.
 * @property {() => void} [destroy]
 *
 * @typedef {object} PaneStatics
 * @property {string} key Its value of `show`, as gdvm/views/lab_link.py lists it.
 * @property {string} title
 * @property {(reel: any) => boolean} isOffered
 * @property {Settings} [settings] Its own link parameters, with their defaults.
 * @property {boolean} [isAboutTheEnd] Whether opening it takes the playhead to the last frame.
 *
 * @typedef {PaneStatics & (new (player: any) => Pane)} PaneClass
 */

/** @type {PaneClass[]} */
const PANES = [InformationPlane, Decoder, Robustness, Uncertainty];
const CURVES = "curves";

/** @type {Settings} */
export const PANE_DEFAULTS = Object.assign({ show: CURVES }, ...PANES.map((pane) => pane.settings));

/** A site's address gives text, and "" for a default. @param {unknown} value @param {unknown} usual */
function typedLike(value, usual) {
  if (value === undefined || value === "") return usual;
  if (typeof usual === "boolean") return String(value) === "true";
  return typeof usual === "number" ? Number(value) || 0 : value;
}

export class Panes {
  /** @param {any} player It calls `describe` and `decorate` as it draws. */
  constructor(player) {
    this.player = player;
    this.settings = PANE_DEFAULTS;
    this.lead = new Lead((/** @type {Settings | null} */ settings) => {
      if (settings) this.apply(settings); // Null where no link ever answers, as in a report.
    });
    /** @type {Map<PaneClass, Pane>} A pane is made when it is first opened. */
    this.made = new Map();
    /** @type {Pane | null} */
    this.open = null;
    const options = [{ key: CURVES, title: "Curves by epoch" }, ...PANES].map(({ key, title }) =>
      el("option", { value: key }, title),
    );
    /** @type {HTMLSelectElement} */
    this.menu = el(
      "select",
      { className: "pane-menu", ariaLabel: "Beside the panels" },
      ...options,
    );
    this.menu.onchange = () => this.pick(this.menu.value);
    this.node = el("div", { className: "pane", hidden: true });
  }

  /** @param {Settings} link The page's link, which has other parameters too. */
  receive(link) {
    const entries = Object.entries(PANE_DEFAULTS);
    const settings = Object.fromEntries(
      entries.map(([name, usual]) => [name, typedLike(link[name], usual)]),
    );
    this.lead.receive(settings, settings);
  }

  /** @param {Settings} settings */
  apply(settings) {
    if (settings.show !== this.settings.show) this.player.reel?.probes.dropUnfinished();
    this.settings = settings;
    this.player.refresh();
  }

  /** Change a pane's setting, here and in the link. @param {string} name @param {unknown} value */
  choose(name, value) {
    this.lead.take({ [name]: value });
    this.apply({ ...this.settings, [name]: value });
    this.player.send?.(name, value);
  }

  /** @param {string} key */
  pick(key) {
    const { poke } = this.player;
    if (poke?.settings.poke) poke.choose("poke", false);
    this.choose("show", key);
    if (PANES.find((pane) => pane.key === key)?.isAboutTheEnd) this.goToEnd();
  }

  goToEnd() {
    this.player.goToEnd();
    this.player.refresh();
  }

  /** Whether the panels show the final networks, which are those that a probe is about. */
  get isAtEnd() {
    const { reel, still, transport } = this.player;
    return !still && reel.complete && transport.position >= reel.frames.length - 1;
  }

  /** @param {any} shown The run's reel, or one that covers it. @param {number} index */
  describe(shown, index) {
    const { reel, poke, root } = this.player;
    const offered = PANES.filter((pane) => pane.isOffered(reel));
    for (const [k, pane] of PANES.entries()) {
      const option = this.menu.options[k + 1];
      option.hidden = option.disabled = !offered.includes(pane);
    }
    this.menu.hidden = !offered.length;
    const chosen = !poke?.settings.poke && offered.find(({ key }) => key === this.settings.show);
    const key = chosen ? chosen.key : CURVES;
    if (this.menu.value !== key) this.menu.value = key;
    if (chosen && !this.made.has(chosen)) this.made.set(chosen, new chosen(this.player));
    const pane = (chosen && this.made.get(chosen)) || null;
    if (pane !== this.open) this.node.replaceChildren(...(pane ? [pane.node] : []));
    this.open = pane;
    this.node.hidden = !pane;
    root.classList.toggle("with-pane", Boolean(pane));
    pane?.describe(shown, index);
  }

  /** @param {any} scene @param {number} k @param {number} index */
  decorate(scene, k, index) {
    this.open?.decorate?.(scene, k, index);
  }

  destroy() {
    this.lead.drop();
    for (const pane of this.made.values()) pane.destroy?.();
  }
}

// The switch among the views of a wide latent space, and the words that name what a panel shows.

import { el } from "../core/dom.js";
import { latentName } from "../core/latent_name.js";
import { Lead } from "../core/lead.js";
import { ClassChoice } from "./class_choice.js";

/** @type {Record<string, string>} The first is the default, as in gdvm/analysis/projection.py. */
const NAMES = { plane: "Plane", tsne: "t-SNE", umap: "UMAP", pca: "PCA" };

/** @typedef {import("./maps.js").Maps} Maps */
/** @typedef {any} Reel A `Reel` of live/reel.js, which has no types. */

export class ProjectionSwitch {
  /**
   * @param {() => void} changed Redraws the view.
   * @param {(name: string, value: string) => void} keep Puts a choice in the link.
   */
  constructor(changed, keep) {
    this.method = "plane";
    this.lead = new Lead((/** @type {string | null} */ method) => {
      this.method = method ?? this.method; // Null where no link ever answers, as in a report.
    });
    this.classes = new ClassChoice(changed, (text) => keep("classes", text));
    const options = Object.entries(NAMES).map(([value, name]) => el("option", { value }, name));
    const about = { ariaLabel: "Projection", title: "How z is laid out flat", hidden: true };
    /** @type {HTMLSelectElement} */
    this.node = el("select", about, ...options);
    this.node.onchange = () => {
      this.method = this.node.value;
      this.lead.take({ method: this.method });
      changed();
      keep("view", this.method);
    };
    this.nodes = [this.node, this.classes.button, this.classes.popover];
  }

  /**
   * The choices that the page's link holds. A notebook has no link, and keeps the classes here.
   * @param {string} method
   * @param {string} [classes]
   */
  receive(method, classes) {
    this.lead.receive(method, { method });
    if (classes !== undefined) this.classes.receive(classes);
  }

  /** Data without three classes to pass a plane through gets the PCA. @param {Reel} reel */
  applyTo(reel) {
    const isPlane = this.method === "plane";
    reel.maps.choose(isPlane ? "pca" : this.method);
    reel.planes.choose(isPlane ? this.classes.classesFor(reel) : null);
  }

  /** @param {Reel} reel @param {number} index The frame on screen. */
  show(reel, index) {
    const { node } = this;
    node.hidden = !reel.maps.mapped.includes(true);
    node.options[0].hidden = node.options[0].disabled = !reel.run.data.planes;
    const shown = reel.planes.chosen ? "plane" : reel.maps.method;
    if (node.value !== shown) node.value = shown;
    this.classes.show(reel, index);
  }
}

/**
 * The caption of a panel above two dimensions, and a remark that replaces the one on its scale.
 * @param {Maps} maps
 * @param {{ isEarlier?: boolean } | null | undefined} map The frame's, as `Maps.at` gives it.
 * @param {import("../core/latent_name.js").Arm} arm
 * @param {number} share The share of the variance that the PCA shows.
 * @returns {[string, string]}
 */
export function projectionCaption({ method, track }, map, arm, share) {
  const [name, latent] = [NAMES[method], `${arm.latentDim}-D ${latentName(arm)}`];
  if (map) return [`${name} of ${latent}`, map.isEarlier ? "as of an earlier frame" : ""];
  if (map === null) return [`PCA of ${latent} at true scale`, `${name} would invent clusters`];
  const pca = `PCA of ${latent} (${Math.round(100 * share)}% shown)`;
  if (!track) return [pca, ""];
  if (track.complete) return [pca, `no ${name} was saved`];
  return [pca, track.message ? `no ${name}` : `${name} is on its way`];
}

/** @param {Maps} maps */
export function projectionKey({ method }) {
  return `${NAMES[method]} keeps neighbours, not sizes or gaps. Separation is measured in the latent space`;
}

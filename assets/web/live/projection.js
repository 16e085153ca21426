// The switch among t-SNE, UMAP and PCA, and the words that name what a panel shows.

import { el } from "../core/dom.js";
import { Lead } from "../core/lead.js";

/** @type {Record<string, string>} */
const NAMES = { tsne: "t-SNE", umap: "UMAP", pca: "PCA" };

/** @typedef {import("./maps.js").Maps} Maps */

export class ProjectionSwitch {
  /**
   * @param {() => void} changed Redraws the view.
   * @param {(method: string) => void} keep Puts the choice in the link.
   */
  constructor(changed, keep) {
    this.lead = new Lead((/** @type {string} */ method) => {
      this.node.value = method;
    });
    const options = Object.entries(NAMES).map(([value, name]) => el("option", { value }, name));
    const about = { ariaLabel: "Projection", title: "How μ is laid out flat", hidden: true };
    /** @type {HTMLSelectElement} */
    this.node = el("select", about, ...options);
    this.node.onchange = () => {
      this.lead.take({ method: this.method });
      changed();
      keep(this.method);
    };
  }

  get method() {
    return this.node.value;
  }

  /** @param {string} method The choice that the page's link holds. */
  receive(method) {
    this.lead.receive(method, { method });
  }

  /** @param {Maps} maps Those of the run on screen. */
  show(maps) {
    this.node.hidden = !maps.mapped.includes(true);
  }
}

/**
 * The caption of a panel above two dimensions, and a remark that replaces the one on its scale.
 * @param {Maps} maps
 * @param {unknown} map The frame's, as `Maps.at` gives it.
 * @param {number} dimensions
 * @param {number} share The share of the variance that the PCA shows.
 * @returns {[string, string]}
 */
export function projectionCaption({ method, track }, map, dimensions, share) {
  const [name, latent] = [NAMES[method], `${dimensions}-D μ`];
  if (map) return [`${name} of ${latent}`, ""];
  if (map === null) return [`PCA of ${latent} at true scale`, `${name} would invent clusters`];
  const pca = `PCA of ${latent} (${Math.round(100 * share)}% shown)`;
  if (!track) return [pca, ""];
  if (track.complete) return [pca, `no ${name} was saved`];
  return [pca, track.message ? `no ${name}` : `${name} is on its way`];
}

/** @param {Maps} maps */
export function projectionKey({ method }) {
  return `${NAMES[method]} keeps neighbours, not sizes or gaps. Separation is measured on μ itself`;
}

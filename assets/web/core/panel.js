// One arm's scatter, with its heading and captions.

import { el } from "./dom.js";
import { latentName } from "./latent_name.js";
import { Scatter } from "./scatter.js";

export class Panel {
  constructor(arm, ...scatterArguments) {
    this.scatter = new Scatter(...scatterArguments);
    this.isPlain = arm.isPlain;
    this.scatters = [this.scatter];
    this.scatter.surface.canvas.ariaLabel =
      `${arm.name}: ${latentName(arm)} of the held-out points. Plus and minus zoom, arrows pan, 0 resets, n shows the next point.`;
    this.detail = el("span", { className: "detail" });
    this.scores = el("span", { className: "scores" });
    this.caption = el("p", { className: "caption quiet" });
    this.footer = el("footer", { className: "quiet" });
    const header = el("header", {}, el("strong", {}, arm.name), this.detail, this.scores);
    const properties = { className: "panel", ariaLabel: arm.name, "--arm": arm.colour };
    this.node = el("section", properties, header, this.caption, this.scatter.node, this.footer);
  }
}

// Panels by the arm's name. One that stays keeps its canvas and its zoom.
export class Panels {
  constructor(make) {
    Object.assign(this, { make, byName: new Map(), list: [] });
    this.node = el("div", { className: "panels" });
  }

  show(arms) {
    for (const arm of arms) if (!this.byName.has(arm.name)) this.byName.set(arm.name, this.make(arm));
    const list = arms.map((arm) => this.byName.get(arm.name));
    list.forEach((panel, k) => panel.node.style.setProperty("--arm", arms[k].colour));
    if (list.length !== this.list.length || list.some((panel, k) => panel !== this.list[k])) {
      this.node.replaceChildren(...list.map((panel) => panel.node));
    }
    this.list = list;
  }

  resetZoom() {
    for (const panel of this.byName.values()) for (const scatter of panel.scatters) scatter.zoomTo(null);
  }

  destroy() {
    for (const panel of this.byName.values()) for (const scatter of panel.scatters) scatter.surface.destroy();
  }
}

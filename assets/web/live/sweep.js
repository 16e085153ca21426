// A recorded sweep: the end of one comparison at each stop of the β slider.

import { ask } from "../core/network.js";
import { Reel } from "./reel.js";
import { bundleSource } from "../core/sources.js";

export class Sweep {
  constructor(api, name, arrived) {
    Object.assign(this, { name, betas: [], bundles: [], reels: new Map() });
    // If this fails, the slider still acts on release.
    ask(`${api}/sweeps/${name}`).then(({ betas = [], bundles = [] }) => {
      Object.assign(this, { betas, bundles });
      arrived();
    });
  }

  // Null if that β was not recorded.
  reel(beta, samples) {
    const bundle = this.bundles[this.betas.indexOf(beta)];
    if (!bundle) return null;
    if (this.reels.get(beta)?.samples !== samples) this.reels.set(beta, new Reel(bundle.run, bundleSource(bundle), samples, () => {}));
    return this.reels.get(beta);
  }
}

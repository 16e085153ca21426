// Plays the bundles that gdvm/views/replay.py has put in a page. Each fragment has a copy of this.

import { embed } from "./embed.js";
import { bytes } from "../core/network.js";
import { bundleSource } from "../core/sources.js";

async function start(element) {
  const packed = bytes(element.dataset.gdvmReplay);
  delete element.dataset.gdvmReplay;
  const { bundle, playing, height } = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  embed(element, { height }).play(bundle.run, bundleSource(bundle), { playing, step: playing ? 0 : Infinity });
}

for (const element of document.querySelectorAll("[data-gdvm-replay]")) {
  start(element).catch(() => (element.textContent = "This replay could not be read. Open the file in a newer browser, or save it again."));
}

// A player in the output of a Jupyter cell.

import { embed } from "./embed.js";

/**
 * @param {HTMLElement} element
 * @param {number} height In pixels.
 * @returns {{ player: any, destroy: () => void }}
 */
export function embedInCell(element, height) {
  // The view tells light from dark by the text's colour, which JupyterLab leaves black for widgets.
  element.style.color = "var(--jp-content-font-color1, inherit)";
  /** @type {any} */
  const player = embed(element, { height });
  // JupyterLab would take the arrow keys for itself. To it, the shadow's host is what has the focus.
  const { host } = player.root.getRootNode();
  host.dataset.lmSuppressShortcuts = "";
  // It also hides the page while it changes theme, so the transition that `embed` waits for never runs.
  const theme = new MutationObserver(() => host.dispatchEvent(new Event("transitionend")));
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  const destroy = () => {
    theme.disconnect();
    player.destroy();
  };
  return { player, destroy };
}

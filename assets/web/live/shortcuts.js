// Projector mode's keys, and the line that lists them.

import { el } from "../core/dom.js";

const TYPED_INTO = "input:not([type=range], [type=checkbox], [type=radio], [aria-expanded=false]), textarea, option, [role=option], .landscape *";

function fullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen?.().catch(() => {});
}

export class Shortcuts {
  // `view` is the live view. Its sliders hear of a key through the "gdvm-nudge" event.
  constructor(view) {
    const { transport } = view;
    const nudge = (name, by) => () => dispatchEvent(new CustomEvent("gdvm-nudge", { detail: { form: view.data.form, name, by } }));
    this.entries = [
      { keys: "Space", does: "play", acts: { " ": () => transport.toggle() } },
      { keys: "← →", does: "step", acts: { ArrowLeft: () => transport.back(), ArrowRight: () => transport.step() } },
      { keys: "↓ ↑", does: "β", needs: "beta", acts: { ArrowDown: nudge("beta", -1), ArrowUp: nudge("beta", 1) } },
      { keys: "1 2", does: "dimension", needs: "latent_dim", acts: { 1: nudge("latent_dim", -1), 2: nudge("latent_dim", 1) } },
      { keys: "R", does: "restart", acts: { r: () => transport.seek(0, true) } },
      { keys: "E", does: "end", acts: { e: () => view.goToEnd() } },
      { keys: "T", does: "train live", acts: { t: () => view.data.run.recorded && view.send("live", Date.now()) } },
      { keys: "F", does: "full screen", acts: { f: fullScreen } },
      { keys: "P", does: "leave", acts: { p: () => view.send("projector", Date.now()) } },
    ];
    for (const entry of this.entries) entry.node = el("span", {}, el("kbd", {}, entry.keys), ` ${entry.does}`);
    this.node = el("p", { className: "shortcuts", hidden: true }, ...this.entries.map((entry) => entry.node));
    this.onKey = (event) => this.press(event) && view.refresh();
    // Ahead of whatever was clicked last: a scatter or a slider would take the arrows for itself.
    addEventListener("keydown", this.onKey, true);
  }

  // `controls` are the names of those on the page, or null to turn the keys off.
  offer(controls) {
    this.node.hidden = !controls;
    for (const { node, needs } of this.entries) node.hidden = !controls || Boolean(needs && !controls.includes(needs));
  }

  press(event) {
    const [target] = event.composedPath();
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || target.matches?.(TYPED_INTO)) return false;
    if (event.key === " " && target.matches?.("[type=checkbox], [type=radio]")) return false;
    if (event.shiftKey && event.key.startsWith("Arrow")) return false;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const entry = this.entries.find(({ node, acts }) => !node.hidden && key in acts);
    if (!entry) return false;
    event.preventDefault();
    event.stopPropagation();
    entry.acts[key]();
    return true;
  }

  destroy() {
    removeEventListener("keydown", this.onKey, true);
  }
}

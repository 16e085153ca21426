// The live view outside the app: in a saved page or a notebook. gdvm/views/script.py links this file.

import { el, readTheme } from "../core/dom.js";
import { Player } from "./player.js";
import css from "../core/views.css";

// What Streamlit would have set.
const THEMES = {
  light: { text: "#31333f", background: "#ffffff", primary: "#1767b8", border: "#31333f33", "red-background": "#ff2b2b1a" },
  dark: { text: "#fafafa", background: "#0e1117", primary: "#4a9be8", border: "#fafafa33", "red-background": "#ff6c6c33" },
};

// Light text means a dark page, however the page came by it.
function isDark(element) {
  const [red, green, blue] = getComputedStyle(element).color.match(/[\d.]+/g)?.map(Number) ?? [0, 0, 0];
  return red + green + blue > 384;
}

// Adds a player to `element`, and returns it.
export function embed(element, { height = 560 } = {}) {
  const host = element.appendChild(el("div", { "--st-font": "system-ui, sans-serif", "--height": `${height}px` }));
  const root = el("div");
  host.attachShadow({ mode: "open" }).append(el("style", {}, css), root);
  const player = new Player(root);
  root.classList.add("embedded");
  const colour = () => {
    for (const [name, value] of Object.entries(THEMES[isDark(host) ? "dark" : "light"])) host.style.setProperty(`--st-${name}-color`, value);
    player.shared.theme = readTheme(root);
    player.refresh();
  };
  colour();
  // A notebook builds its output first and puts it on the page later.
  new ResizeObserver(colour).observe(host);
  // A transition ends whenever the page changes its theme, by whatever means.
  host.style.transition = "color 1ms";
  host.ontransitionend = colour;
  return player;
}

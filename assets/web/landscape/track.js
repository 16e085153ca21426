// The β slider's track, which shows the landscape's row for the Lab's size and dimension.

import { el } from "../core/dom.js";
import { coloured } from "./grid.js";

/** @import { Cell } from "./grid.js" */
/** @typedef {{ form: string | undefined, title: string, cells: Cell[] }} Row */

const SIGNS = { better: "✓", worse: "✗", unclear: "" };
const HALF_A_CELL = 10 ** 0.25; // Neighbouring weights lie half a decade apart.

/** @type {Set<Track>} */
const tracks = new Set();
/** @type {Row | null} */
let shownRow = null;

/** @param {Row | null} row */
export function showOnTracks(row) {
  shownRow = row;
  for (const track of tracks) track.draw();
}

/**
 * Where β lies along a slider with these stops, from 0 to 1. Between stops the scale is logarithmic.
 * @param {number} beta @param {number[]} stops
 */
export function position(beta, stops) {
  const above = stops.findIndex((stop) => stop >= beta);
  if (above <= 0) return above === 0 ? 0 : 1;
  const [low, high] = [stops[above - 1], stops[above]];
  const share = low > 0 ? Math.log(beta / low) / Math.log(high / low) : beta / high;
  return (above - 1 + share) / (stops.length - 1);
}

export class Track {
  /** @param {HTMLInputElement} input The slider that it lies behind. */
  constructor(input) {
    this.cells = el("div", { className: "track-cells", ariaHidden: true });
    this.node = el("div", { className: "track" }, this.cells, input);
    /** @type {{ form?: string, name: string, stops: (number | string)[] } | null} */
    this.slider = null;
    tracks.add(this);
  }

  /** @param {{ form?: string, name: string, stops: (number | string)[] }} slider */
  follow(slider) {
    this.slider = slider;
    this.draw();
  }

  draw() {
    const { slider } = this;
    const row = slider?.name === "beta" && slider.form === shownRow?.form ? shownRow : null;
    const stops = slider?.stops.map(Number) ?? [];
    const cells = row && stops.length > 1 ? row.cells : [];
    const edge = (/** @type {number} */ k) => {
      const [before, after] = [cells[k - 1]?.beta, cells[k]?.beta];
      if (!before) return position(after / HALF_A_CELL, stops);
      return position(after ? Math.sqrt(before * after) : before * HALF_A_CELL, stops);
    };
    const segments = cells.map((cell, k) => {
      const place = { "--from": edge(k), "--to": edge(k + 1) };
      return el("span", { ...coloured(cell), ...place }, SIGNS[cell.outcome]);
    });
    this.cells.replaceChildren(...segments);
    this.node.title = row ? `${row.title}, from the landscape: ✓ better, ✗ worse` : "";
  }

  destroy() {
    tracks.delete(this);
  }
}

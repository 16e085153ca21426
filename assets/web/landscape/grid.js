// The landscape's table: a row for each dimension, and a button for each weight.

import { el } from "../core/dom.js";

/**
 * @typedef {object} Cell What gdvm/views/landscape.py says of one β and one dimension.
 * @property {number} beta
 * @property {string} text The mean difference.
 * @property {"better" | "worse" | "unclear"} outcome
 * @property {number} strength From 0 to 1.
 * @property {boolean} tuned
 * @property {boolean} collapsed
 * @property {string} detail
 */

/** @typedef {{ title: string, caption: string, sentence: string, rows: Cell[][] }} Grid */

/** @type {Record<string, [number, number]>} Rows down and columns to the right. */
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** The properties that colour an element like this cell. @param {Cell} cell */
export const coloured = ({ outcome, strength }) => ({
  className: `outcome ${outcome}`,
  "--strength": strength,
});

/** @param {Cell} cell */
function cellButton(cell) {
  const ariaLabel = cell.tuned ? `Tuned. ${cell.detail}` : cell.detail;
  const word = el("small", {}, cell.outcome === "unclear" ? "luck?" : cell.outcome);
  const text = cell.collapsed ? `${cell.text}*` : cell.text;
  const button = el("button", { ...coloured(cell), ariaLabel, tabIndex: -1 }, text, word);
  button.classList.toggle("tuned", cell.tuned);
  return button;
}

/**
 * The table is one stop of the Tab key, and the arrow keys move within it.
 * @param {Grid} grid
 * @param {{ weights: string[], dimensions: number[] }} axes
 * @param {{ point: (cell: Cell) => void, choose: (row: number, column: number) => void }} listeners
 */
export function gridTable(grid, { weights, dimensions }, { point, choose }) {
  const buttons = grid.rows.map((cells) => cells.map(cellButton));
  let tabStop = buttons[0][0];
  tabStop.tabIndex = 0;
  const rows = grid.rows.map((cells, row) => {
    const entries = cells.map((cell, column) => {
      const button = buttons[row][column];
      button.onclick = () => choose(row, column);
      button.onpointerenter = () => point(cell);
      button.onfocus = () => {
        tabStop.tabIndex = -1;
        tabStop = button;
        tabStop.tabIndex = 0;
        point(cell);
      };
      button.onkeydown = (/** @type {KeyboardEvent} */ event) => {
        if (!(event.key in MOVES) || event.altKey) return;
        event.preventDefault();
        const [down, right] = MOVES[event.key];
        buttons[row + down]?.[column + right]?.focus();
      };
      return el("td", {}, button);
    });
    return el("tr", {}, el("th", { scope: "row" }, `${dimensions[row]}-D`), ...entries);
  });
  const axis = el("th", { colSpan: weights.length }, "The weight of KL, β ÷ dimension");
  const headings = weights.map((weight) => el("th", { scope: "col" }, weight));
  const head = el("thead", {}, el("tr", {}, el("td"), axis), el("tr", {}, el("td"), ...headings));
  return el("table", { ariaLabel: grid.title }, head, el("tbody", {}, ...rows));
}

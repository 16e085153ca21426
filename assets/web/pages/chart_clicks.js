// Sends the number of the point that is clicked or tapped in any of the page's plotly charts.
//
// Streamlit's `on_select` would make the charts pan, which traps a finger that scrolls. And it
// takes the point that was hovered last, which on a phone is the one tapped before.

const REACH = 20; // Pixels.

/** @typedef {Element & {__data__?: {data?: number[]}}} Point Plotly binds `customdata` as `data`. */

/** The number of the point nearest to the click, if one is in reach. @param {MouseEvent} click */
function nearest(click) {
  const chart = click.target instanceof Element ? click.target.closest(".js-plotly-plot") : null;
  /** @type {Point[]} */
  const points = [...(chart?.querySelectorAll(".scatterlayer .point") ?? [])];
  let [number, least] = [-1, REACH];
  for (const point of points) {
    const { x, y, width, height } = point.getBoundingClientRect();
    const distance = Math.hypot(x + width / 2 - click.clientX, y + height / 2 - click.clientY);
    const itsNumber = point.__data__?.data?.[0];
    if (itsNumber !== undefined && distance <= least) [number, least] = [itsNumber, distance];
  }
  return number < 0 ? null : number;
}

export default class ChartClicks {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.listening = new AbortController();
    document.addEventListener("click", (click) => this.choose(click), {
      signal: this.listening.signal,
    });
  }

  /** @param {unknown} _data @param {(name: string, value: number) => void} send */
  update(_data, send) {
    this.send = send;
  }

  /** @param {MouseEvent} click */
  choose(click) {
    const number = nearest(click);
    if (number !== null) this.send?.("choose", number);
  }

  destroy() {
    this.listening.abort();
    this.root.remove();
  }
}

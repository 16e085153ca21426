// A mark on the page, which comes to the top of the window whenever its `state` changes.

const SETTLE = 200; // Milliseconds for what follows the mark to arrive, or there is no room to scroll.

export default class Anchor {
  constructor(root) {
    this.root = root;
  }

  update({ state, margin }) {
    this.root.style.scrollMarginTop = margin;
    if (this.state !== undefined && state && state !== this.state) this.timer = setTimeout(() => this.root.scrollIntoView(), SETTLE);
    this.state = state;
  }

  destroy() {
    clearTimeout(this.timer);
    this.root.remove();
  }
}

// A still figure or table of a lesson. gdvm/lessons/figures.py writes it, and escapes all text in it.

export default class Figure {
  constructor(root) {
    this.root = root;
    root.className = "view";
  }

  update({ html, css }) {
    if (html !== this.html) this.root.innerHTML = `<style>${css}</style>${html}`;
    this.html = html;
  }

  destroy() {
    this.root.remove();
  }
}

// Elements, canvases and the page's theme. Text only ever enters the page as text.

export function el(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else node[name] = value;
  }
  node.append(...children);
  return node;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function readTheme(node) {
  const value = (name) => getComputedStyle(node).getPropertyValue(`--st-${name}`).trim();
  return { text: value("text-color"), ground: value("background-color"), font: value("font") };
}

// A canvas that fills its `stage`, in CSS pixels, and asks to be drawn again when resized.
export class Surface {
  constructor(redraw) {
    this.canvas = el("canvas");
    this.stage = el("div", { className: "stage" }, this.canvas);
    this.width = this.height = 0;
    this.observer = new ResizeObserver(([{ contentRect }]) => {
      this.width = Math.round(contentRect.width);
      this.height = Math.round(contentRect.height);
      redraw();
    });
    this.observer.observe(this.stage);
  }

  // The cleared context, or null while there is no room to draw in.
  begin(theme) {
    if (this.width < 40 || this.height < 40) return null;
    const { canvas } = this;
    const [width, height] = [this.width, this.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.globalAlpha = 1;
    context.fillStyle = theme.ground;
    context.fillRect(0, 0, this.width + 1, this.height + 1);
    context.font = `12px ${theme.font}`;
    context.fillStyle = context.strokeStyle = theme.text;
    context.lineWidth = 1;
    return context;
  }

  destroy() {
    this.observer.disconnect();
  }
}

// A message above a view, with a way to try again where that can help.
export class Notice {
  constructor(retry) {
    this.text = el("span");
    this.button = el("button", { onclick: retry }, "Try again");
    this.node = el("div", { className: "notice", role: "alert", hidden: true }, this.text, this.button);
  }

  show(text, canRetry) {
    setText(this.text, text);
    this.node.hidden = !text;
    this.button.hidden = !canRetry;
  }
}

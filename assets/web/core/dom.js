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

// The server's messages put commands between backticks.
function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", {}, part) : part));
}

// `scale` enlarges all that is drawn on a canvas.
export function readTheme(node) {
  const value = (name) => getComputedStyle(node).getPropertyValue(`--${name}`).trim();
  return { text: value("st-text-color"), ground: value("st-background-color"), font: value("st-font"), scale: Number(value("scale")) || 1 };
}

// A canvas that fills its `stage`, in CSS pixels times the theme's scale, and asks to be drawn again when resized.
export class Surface {
  constructor(redraw) {
    this.canvas = el("canvas");
    this.stage = el("div", { className: "stage" }, this.canvas);
    Object.assign(this, { box: [0, 0], scale: 1 });
    this.observer = new ResizeObserver(([{ contentRect }]) => {
      this.box = [Math.round(contentRect.width), Math.round(contentRect.height)];
      redraw();
    });
    this.observer.observe(this.stage);
  }

  get width() {
    return this.box[0] / this.scale;
  }

  get height() {
    return this.box[1] / this.scale;
  }

  // Where a pointer's event is, in the units of the drawing.
  locate({ offsetX, offsetY }) {
    return [offsetX / this.scale, offsetY / this.scale];
  }

  // The cleared context, or null while there is no room to draw in.
  begin(theme) {
    this.scale = theme.scale;
    if (this.width < 40 || this.height < 40) return null;
    const { canvas } = this;
    const [width, height] = this.box.map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.setTransform(devicePixelRatio * this.scale, 0, 0, devicePixelRatio * this.scale, 0, 0);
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
    if (text !== this.shown) this.text.replaceChildren(...withCode(text));
    this.shown = text;
    this.node.hidden = !text;
    this.button.hidden = !canRetry;
  }
}

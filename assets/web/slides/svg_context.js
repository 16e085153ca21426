// A stand-in for a canvas' 2-D context that makes SVG, so that one piece of code draws both.
//
// It has the part of the interface that the scatters use. It keeps to SVG 1.1 with plain
// attributes, since programs for slides understand little CSS.

const SVG = "http://www.w3.org/2000/svg";
const XLINK = "http://www.w3.org/1999/xlink";
/** @type {Record<string, string>} */
const ANCHORS = { center: "middle", right: "end", end: "end" };
const NOT_XML = /[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu;

/** @typedef {Record<string, string | number | undefined>} Attributes */
/**
 * An image with `redraw` is kept as shapes, which that function draws. Any other is embedded.
 * @typedef {CanvasImageSource & { redraw?: (context: SvgContext) => void }} Drawable
 */

/** @param {number} value */
const rounded = (value) => Number(value.toFixed(2));

export class SvgContext {
  fillStyle = "#000";
  strokeStyle = "#000";
  globalAlpha = 1;
  lineWidth = 1;
  lineJoin = "miter";
  lineCap = "butt";
  font = "10px sans-serif";
  textAlign = "start";
  textBaseline = "alphabetic";
  /** @type {number[]} */
  dashes = [];
  matrix = new DOMMatrix();
  /** @type {Element} Where the next shape goes. */
  parent;

  // `save` copies the public fields, and leaves these.
  #root = document.createElementNS(SVG, "svg");
  #canvas = /** @type {CanvasRenderingContext2D} */ (
    document.createElement("canvas").getContext("2d")
  );
  #definitions;
  #path = "";
  /** @type {object[]} */
  #saved = [];
  /** @type {Map<Drawable, string>} */
  #stamps = new Map();

  /** @param {number} width @param {number} height */
  constructor(width, height) {
    this.parent = this.#root;
    this.#root.setAttributeNS("http://www.w3.org/2000/xmlns/", "xmlns:xlink", XLINK);
    this.#set(this.#root, { width, height, viewBox: `0 0 ${width} ${height}` });
    this.#definitions = this.#add("defs", {});
  }

  toString() {
    return new XMLSerializer().serializeToString(this.#root);
  }

  save() {
    this.#saved.push({ ...this });
  }

  restore() {
    Object.assign(this, this.#saved.pop());
  }

  getTransform() {
    return this.matrix;
  }

  resetTransform() {
    this.matrix = new DOMMatrix();
  }

  /** @param {number} x @param {number} y */
  scale(x, y) {
    this.matrix = this.matrix.scale(x, y);
  }

  /** @param {number} x @param {number} y */
  translate(x, y) {
    this.matrix = this.matrix.translate(x, y);
  }

  /** @param {number[]} dashes */
  setLineDash(dashes) {
    this.dashes = dashes;
  }

  beginPath() {
    this.#path = "";
  }

  closePath() {
    this.#path &&= `${this.#path}Z`;
  }

  /** @param {number} x @param {number} y */
  moveTo(x, y) {
    this.#step("M", x, y);
  }

  /** @param {number} x @param {number} y */
  lineTo(x, y) {
    this.#step(this.#path ? "L" : "M", x, y);
  }

  /** @param {[number, number, number, number]} box */
  rect(...box) {
    this.roundRect(...box, 0);
  }

  /** @param {[number, number, number, number, number]} box Its corner, sides and radius. */
  roundRect(...[x, y, width, height, radius]) {
    const r = Math.min(radius, width / 2, height / 2);
    const [left, top, right, bottom] = [x + r, y + r, x + width - r, y + height - r];
    this.moveTo(left, y);
    for (const [k, across] of [right, right, left, left].entries()) {
      this.arc(across, k % 3 ? bottom : top, r, ((k - 1) * Math.PI) / 2, (k * Math.PI) / 2);
    }
    this.closePath();
  }

  /** @param {[number, number, number, number, number]} circle Its centre, radius and angles. */
  arc(...[x, y, radius, from, to]) {
    this.ellipse(x, y, radius, radius, 0, from, to);
  }

  /** @param {[number, number, number, number, number, number, number]} shape Drawn clockwise. */
  ellipse(...[x, y, rx, ry, turn, from, to]) {
    const degrees = (turn * 180) / Math.PI;
    const place = new DOMMatrix().translate(x, y).rotate(degrees);
    // SVG gives an arc by its ends, which fix it well only up to a quarter of a turn.
    const parts = Math.ceil((to - from) / (Math.PI / 2) - 1e-6) || 1;
    for (let part = 0; part <= (rx ? parts : 0); part++) {
      const angle = from + ((to - from) * part) / parts;
      const end = place.transformPoint({ x: rx * Math.cos(angle), y: ry * Math.sin(angle) });
      if (part) this.#step("A", rx, ry, degrees, 0, 1, end.x, end.y);
      else this.lineTo(end.x, end.y);
    }
  }

  fill() {
    if (this.#path) this.#draw("path", { d: this.#path, ...this.#filling() });
  }

  stroke() {
    if (this.#path) this.#draw("path", { d: this.#path, ...this.#stroking() });
  }

  clip() {
    const id = `clip${this.#definitions.childElementCount}`;
    const outline = this.#add("clipPath", { id }, this.#definitions);
    outline.append(this.#draw("path", { d: this.#path }));
    this.parent = this.#add("g", { "clip-path": `url(#${id})` });
  }

  /** @param {[number, number, number, number]} box */
  fillRect(...[x, y, width, height]) {
    this.#draw("rect", { x, y, width, height, ...this.#filling() });
  }

  /** @param {[number, number, number, number]} box */
  strokeRect(...[x, y, width, height]) {
    this.#draw("rect", { x, y, width, height, ...this.#stroking() });
  }

  /** @param {string} text */
  measureText(text) {
    Object.assign(this.#canvas, { font: this.font, textBaseline: this.textBaseline });
    return this.#canvas.measureText(text);
  }

  /** @param {string} text @param {number} x @param {number} y */
  fillText(text, x, y) {
    this.#write(text, x, y, this.#filling());
  }

  /** @param {string} text @param {number} x @param {number} y */
  strokeText(text, x, y) {
    this.#write(text, x, y, this.#stroking());
  }

  /** @param {Drawable} image @param {number[]} numbers A place; or a box; or a crop and a box. */
  drawImage(image, ...numbers) {
    const natural = /** @type {HTMLCanvasElement} */ (image);
    const [x, y, width = natural.width, height = natural.height] = numbers.slice(-4);
    const opacity = this.globalAlpha < 1 ? this.globalAlpha : undefined;
    if (image.redraw) {
      this.#draw("use", { x, y, opacity }).setAttributeNS(XLINK, "xlink:href", this.#stamp(image));
      return;
    }
    const crop = numbers.length === 8 ? numbers : [0, 0, natural.width, natural.height];
    const { canvas } = this.#canvas;
    Object.assign(canvas, { width: 4 * width, height: 4 * height });
    this.#canvas.imageSmoothingEnabled = false;
    this.#canvas.drawImage(image, crop[0], crop[1], crop[2], crop[3], 0, 0, 4 * width, 4 * height);
    const node = this.#draw("image", { x, y, width, height, opacity });
    node.setAttributeNS(XLINK, "xlink:href", canvas.toDataURL());
  }

  /** Defines the image's shapes once, and returns their address. @param {Drawable} image */
  #stamp(image) {
    let id = this.#stamps.get(image);
    if (!id) {
      id = `marker${this.#definitions.childElementCount}`;
      const shapes = new SvgContext(0, 0);
      shapes.parent = this.#add("g", { id }, this.#definitions);
      image.redraw?.(shapes);
      this.#stamps.set(image, id);
    }
    return `#${id}`;
  }

  /** Like a canvas, it skips what is not finite. @param {string} verb @param {number[]} numbers */
  #step(verb, ...numbers) {
    if (numbers.every(Number.isFinite)) this.#path += verb + numbers.map(rounded).join(" ");
  }

  /** @param {string} text @param {number} x @param {number} y @param {Attributes} paint */
  #write(text, x, y, paint) {
    const { style } = this.#canvas.canvas;
    style.font = this.font;
    const size = Number.parseFloat(style.fontSize);
    // Programs for slides ignore `dominant-baseline`, so the baseline is given.
    const drop = this.textBaseline === "middle" ? 0.31 * size : 0;
    const font = {
      "font-family": style.fontFamily,
      "font-size": size,
      "font-weight": Number(style.fontWeight) >= 600 ? "bold" : style.fontWeight,
      "font-style": style.fontStyle,
      "text-anchor": ANCHORS[this.textAlign],
    };
    const node = this.#draw("text", { x, y: y + drop, ...font, ...paint });
    node.textContent = text.replace(NOT_XML, " ");
  }

  /** Any CSS colour as #rrggbb and an opacity. @param {string} name @param {string} colour */
  #colour(name, colour) {
    this.#canvas.fillStyle = colour;
    const read = String(this.#canvas.fillStyle);
    const [red, green, blue, alpha = 1] = read.startsWith("rgba")
      ? read.slice(5, -1).split(",").map(Number)
      : [];
    const hex = [red, green, blue].map((part) => part?.toString(16).padStart(2, "0")).join("");
    const opacity = alpha * this.globalAlpha;
    return {
      [name]: hex ? `#${hex}` : read,
      [`${name}-opacity`]: opacity < 1 ? opacity : undefined,
    };
  }

  #filling() {
    return this.#colour("fill", this.fillStyle);
  }

  #stroking() {
    return {
      fill: "none",
      ...this.#colour("stroke", this.strokeStyle),
      "stroke-width": this.lineWidth,
      "stroke-linejoin": this.lineJoin,
      "stroke-linecap": this.lineCap,
      "stroke-dasharray": this.dashes.join(" ") || undefined,
    };
  }

  /** @param {string} tag @param {Attributes} attributes */
  #draw(tag, attributes) {
    const transform = this.matrix.isIdentity ? undefined : String(this.matrix);
    const node = this.#add(tag, { ...attributes, transform });
    if (Object.values(attributes).some(Number.isNaN)) node.remove();
    return node;
  }

  /** @param {string} tag @param {Attributes} attributes */
  #add(tag, attributes, parent = this.parent) {
    return this.#set(parent.appendChild(document.createElementNS(SVG, tag)), attributes);
  }

  /** @param {Element} node @param {Attributes} attributes */
  #set(node, attributes) {
    for (const [name, value] of Object.entries(attributes)) {
      if (value === undefined) continue;
      node.setAttribute(name, String(typeof value === "number" ? rounded(value) : value));
    }
    return node;
  }
}

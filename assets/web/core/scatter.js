// One zoomable scatter on a canvas, for the Lab and for Explore.
//
// A scene is {kind, xy, centres, predicted, view, covariance?, head?, stars?, showPrior?, inset?}.
// A point whose xy is NaN is left out, and so is an ellipse whose covariance is.
// A view is {x, y, half}: its centre, and half its height, in the data's units.

import { el, Surface } from "./dom.js";
import { contains } from "./geometry.js";
import { clamp } from "./numbers.js";
import { paint } from "./paint.js";

const REACH = 14; // Pixels within which the pointer picks a point.
const TAP = 6; // Pixels that a press may stray and still be a click.
const AXIS = 18;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

function cameraFor(view, width, height, rows) {
  const scale = height / 2 / view.half;
  return {
    scale,
    toPixel: (x, y) => [width / 2 + (x - view.x) * scale, height / 2 - (y - view.y) * scale],
    toData: (x, y) => [view.x + (x - width / 2) / scale, view.y - (y - height / 2) / scale],
    row: (position) => (position / rows) * (height - AXIS),
  };
}

// `picture` is a scene, what its scatters share, and {width, height}. Returns {camera, pixels}.
export function paintScene(context, picture) {
  const { kind, xy, view, samples, width, height } = picture;
  const camera = cameraFor(view, width, height, samples.groups.length);
  const [x0, y0] = camera.toPixel(0, 0);
  const pixels = new Float32Array(xy.length);
  for (let i = 0; i < pixels.length / 2; i++) {
    pixels[2 * i] = x0 + xy[2 * i] * camera.scale;
    pixels[2 * i + 1] =
      kind === "strip" ? camera.row(samples.groupOf[i] + 0.2 + 0.6 * ((i * 0.618034) % 1)) : y0 - xy[2 * i + 1] * camera.scale;
  }
  paint(context, { ...picture, camera, pixels });
  return { camera, pixels };
}

export class Scatter {
  // `shared` is what linked scatters have in common: {samples, theme, hovered, selected, scrolls}.
  // `changed` is called when this one has altered it. With `onLasso`, dragging selects.
  constructor(shared, changed, onLasso = null) {
    Object.assign(this, { shared, changed, onLasso, scene: null, zoomed: null, lasso: null });
    this.surface = new Surface(changed);
    this.reset = el("button", { hidden: true, onclick: () => this.zoomTo(null) }, "Reset zoom");
    this.node = this.surface.stage;
    this.node.append(this.reset);
    const { canvas } = this.surface;
    Object.assign(canvas, {
      tabIndex: 0,
      role: "img",
      onpointerdown: (event) => this.press(event),
      onpointermove: (event) => this.move(event),
      onpointerup: () => this.release(),
      onpointercancel: () => this.abandon(),
      onpointerleave: (event) => this.leave(event),
      ondblclick: () => this.zoomTo(null),
      onkeydown: (event) => this.key(event),
    });
    canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  // While `slideAspect` is set, scenes are made for a slide's shape, and are not drawn here.
  get aspect() {
    return this.slideAspect ?? (this.surface.width / this.surface.height || 1);
  }

  get view() {
    return this.zoomed ?? this.scene.view;
  }

  draw(scene = this.scene) {
    this.scene = scene;
    const context = !this.slideAspect && this.surface.begin(this.shared.theme);
    if (!context || !scene) return;
    const { width, height } = this.surface;
    Object.assign(this, paintScene(context, { ...scene, ...this.shared, view: this.view, width, height, lasso: this.lasso }));
  }

  zoomTo(view) {
    this.zoomed = view;
    this.reset.hidden = !view;
    this.changed();
  }

  // Zoom by `factor`, keeping the place under pixel (px, py) where it is.
  zoom(factor, px, py) {
    const { view, surface } = this;
    const half = clamp(view.half / factor, this.scene.view.half / 1e3, this.scene.view.half * 1e3);
    const [x, y] = cameraFor(view, surface.width, surface.height).toData(px, py);
    const kept = half / view.half;
    this.zoomTo({ x: x + (view.x - x) * kept, y: y + (view.y - y) * kept, half });
  }

  pan(dx, dy) {
    const { view } = this;
    const unit = (2 * view.half) / this.surface.height;
    this.zoomTo({ x: view.x - dx * unit, y: view.y + dy * unit, half: view.half });
  }

  wheel(event) {
    // Where the page scrolls, the wheel is left to it unless Ctrl is held, as a pinch does.
    if (!this.scene || (this.shared.scrolls && !event.ctrlKey && !event.metaKey)) return;
    event.preventDefault();
    this.zoom(Math.exp(-clamp(event.deltaY, -100, 100) / 400), ...this.surface.locate(event));
  }

  key(event) {
    if (!this.scene || event.ctrlKey || event.metaKey || event.altKey) return;
    const centre = [this.surface.width / 2, this.surface.height / 2];
    if (event.key in ARROWS) this.pan(...ARROWS[event.key].map((sign) => 30 * sign));
    else if (event.key === "+" || event.key === "=") this.zoom(1.25, ...centre);
    else if (event.key === "-") this.zoom(0.8, ...centre);
    else if (event.key === "0") this.zoomTo(null);
    else if (event.key === "n") this.hover(this.nextPoint());
    else if (event.key === "Escape") this.hover(null);
    else return;
    event.preventDefault();
  }

  nextPoint() {
    const { xy } = this.scene;
    const shown = Array.from({ length: xy.length / 2 }, (_, i) => i).filter((i) => !Number.isNaN(xy[2 * i]));
    return shown.find((i) => i > (this.shared.hovered ?? -1)) ?? shown[0];
  }

  press(event) {
    if (!this.scene || event.button !== 0) return;
    this.move(event); // A finger has not hovered first.
    event.target.setPointerCapture(event.pointerId);
    const place = this.surface.locate(event);
    if (this.onLasso && !event.shiftKey) this.lasso = [place];
    // A finger moves a little before the browser takes it for a scroll, and a pan would fix the axes.
    else if (event.pointerType === "mouse" || this.zoomed) this.grip = place;
  }

  move(event) {
    const [x, y] = this.surface.locate(event);
    if (!this.scene || !this.pixels) return;
    if (this.lasso) {
      this.lasso.push([x, y]);
      this.shared.hovered = null;
      this.changed();
    } else if (!this.grip) {
      this.hover(this.nearest(x, y));
    } else if (Math.hypot(x - this.grip[0], y - this.grip[1]) > 2) {
      this.pan(x - this.grip[0], y - this.grip[1]);
      this.grip = [x, y];
    }
  }

  // The finger is scrolling the page.
  abandon() {
    this.lasso = this.grip = this.shared.hovered = null;
    this.changed();
  }

  // A finger leaves as soon as it is lifted, so its point stays shown until the next touch.
  leave({ pointerType }) {
    if (pointerType !== "touch") this.hover(null);
  }

  release() {
    const { lasso, pixels } = this;
    this.lasso = this.grip = null;
    if (!lasso) return;
    if (lasso.every(([x, y]) => Math.hypot(x - lasso[0][0], y - lasso[0][1]) < TAP)) {
      this.hover(this.nearest(...lasso[0]));
      return this.onLasso(this.shared.hovered === null ? [] : [this.shared.hovered]);
    }
    const all = Array.from({ length: pixels.length / 2 }, (_, i) => i);
    this.onLasso(all.filter((i) => contains(lasso, pixels[2 * i], pixels[2 * i + 1])));
  }

  nearest(x, y) {
    let [best, least] = [null, REACH];
    for (let i = 0; i < this.pixels.length / 2; i++) {
      const distance = Math.hypot(this.pixels[2 * i] - x, this.pixels[2 * i + 1] - y);
      if (distance < least) [best, least] = [i, distance];
    }
    return best;
  }

  hover(index) {
    if (this.shared.hovered === index) return;
    this.shared.hovered = index;
    this.changed();
  }
}

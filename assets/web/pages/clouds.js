// Two examples' clouds, to drag and resize, on either side of a fixed boundary.
// It imports nothing, so that a handed-in file can carry it as it is.

const [WIDE, TALL] = [3.6, 2.4]; // Half the plane that is always in view.
const SIGMA = [0.02, 1.8];
const PAD = 0.22; // The corner handle stands off by this, so that a point-like cloud has both handles.
const WEIGHT = 0.15; // On KL: β = 0.3 over two dimensions, as in the Lab.
const [DRAWS, STEPS] = [120, 150];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const normal = () => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
const density = (r) => Math.exp((-r * r) / 2) / Math.sqrt(2 * Math.PI);

// P(ε > r), to 1e-7 (Abramowitz and Stegun, 26.2.17).
function tail(r) {
  const t = 1 / (1 + 0.2316419 * Math.abs(r));
  const beyond = density(r) * t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
  return r < 0 ? 1 - beyond : beyond;
}

function set(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function make(tag, attributes, ...children) {
  const drawn = ["svg", "g", "path", "ellipse", "text"].includes(tag);
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  node.append(...children);
  return set(node, attributes);
}

// `state` is [x, y, σx, σy], with y downwards. `side` is −1 if its class lies on the left.
class Cloud {
  constructor(side, name, view) {
    this.side = side;
    const handle = (kind, label, act) => {
      const node = make("g", { class: kind, tabindex: 0, role: "button", "aria-label": `${label} cloud ${name}: drag, or use the arrow keys` });
      node.append(make("path", { class: "reach", d: "M0 0h0" }), make("path", { class: "knob", d: "M0 0h0" }));
      view.listen(node, act);
      return node;
    };
    const move = (dx, dy, from = this.state) => this.place([from[0] + dx, from[1] + dy, from[2], from[3]]);
    const resize = (dx, dy, from = this.state) => this.place([from[0], from[1], from[2] + side * dx, from[3] - dy]);
    this.centre = handle("centre", "Move", { cloud: this, by: move });
    this.corner = handle("corner", "Resize", { cloud: this, by: resize });
    [this.right, this.wrong, this.stem] = ["right", "wrong", "stem"].map((name) => make("path", { class: name }));
    this.outline = make("ellipse", {});
    view.listen(this.outline, { cloud: this, by: move });
    this.node = make("g", { class: side < 0 ? "a" : "b" }, this.right, this.wrong, this.outline, this.stem, this.centre, this.corner);
    this.redraw();
  }

  place([x, y, sx, sy]) {
    [sx, sy] = [sx, sy].map((sigma) => clamp(sigma, ...SIGMA));
    // Both handles stay in view.
    const [reachX, reachY] = [WIDE - 0.15, TALL - 0.15];
    x = this.side * clamp(this.side * x, -reachX, reachX - sx - PAD);
    this.state = [x, clamp(y, sy + PAD - reachY, reachY), sx, sy];
  }

  redraw() {
    this.noise = Array.from({ length: DRAWS }, () => [normal(), normal()]);
  }

  get error() {
    return tail((this.side * this.state[0]) / this.state[2]);
  }

  // KL from N(0, I), as what μ costs and what σ costs.
  get kl() {
    const [x, y, ...sigmas] = this.state;
    return [(x * x + y * y) / 2, sigmas.reduce((sum, s) => sum + (s * s - 1 - 2 * Math.log(s)) / 2, 0)];
  }

  // One RMSprop step on error + weight·KL, in μ and log σ.
  learn(weight, rate) {
    const [x, y, sx, sy] = this.state;
    const r = (this.side * x) / sx;
    const slopes = [(-density(r) * this.side) / sx + weight * x, weight * y, density(r) * r + weight * (sx * sx - 1), weight * (sy * sy - 1)];
    this.squares = slopes.map((slope, i) => 0.9 * (this.squares?.[i] ?? slope ** 2) + 0.1 * slope ** 2);
    const steps = slopes.map((slope, i) => (-rate * slope) / (Math.sqrt(this.squares[i]) + 1e-12));
    this.place([x + steps[0], y + steps[1], sx * Math.exp(steps[2]), sy * Math.exp(steps[3])]);
  }

  draw() {
    const [x, y, sx, sy] = this.state;
    const paths = { right: "", wrong: "" };
    for (const [ex, ey] of this.noise) {
      const [zx, zy] = [x + ex * sx, y + ey * sy];
      if (this.side * zx > 0) paths.right += `M${zx} ${zy}h0`;
      else paths.wrong += `M${zx - 0.05} ${zy - 0.05}l.1 .1m0 -.1l-.1 .1`;
    }
    const corner = `${x + this.side * (sx + PAD)} ${y - sy - PAD}`;
    set(this.right, { d: paths.right });
    set(this.wrong, { d: paths.wrong });
    set(this.stem, { d: `M${x} ${y}L${corner}` });
    set(this.outline, { cx: x, cy: y, rx: sx, ry: sy });
    set(this.centre, { transform: `translate(${x} ${y})` });
    set(this.corner, { transform: `translate(${corner})` });
  }
}

export default class CloudsView {
  constructor(root) {
    this.root = root;
    this.clouds = [new Cloud(-1, "A", this), new Cloud(1, "B", this)];
    const ground = [
      make("path", { class: "region a", d: "M0 -30h-30v60h30z" }),
      make("path", { class: "region b", d: "M0 -30h30v60h-30z" }),
      make("path", { class: "boundary", d: "M0 -30v60" }),
      make("ellipse", { class: "prior", rx: 1, ry: 1 }),
    ];
    this.plane = make("svg", { viewBox: `${-WIDE} ${-TALL} ${2 * WIDE} ${2 * TALL}` }, ...ground, ...this.clouds.map(({ node }) => node));
    this.readings = {};
    const reading = (name, label) => make("p", {}, make("span", {}, label), (this.readings[name] = make("strong", { class: name })));
    const button = (label, onclick) => Object.assign(make("button", {}, label), { onclick });
    const panel = [
      reading("error", "Error: z on the wrong side"),
      reading("kl", "KL per cloud, nats"),
      reading("far", "… for μ away from 0"),
      reading("narrow", "… for σ away from 1"),
      reading("total", `Error + ${WEIGHT} × KL`),
      button("Sample new ε", () => this.redraw()),
      button("Train without KL", () => this.train(0)),
      button("Train with KL", () => this.train(WEIGHT)),
      button("Reset", () => this.reset()),
      (this.back = Object.assign(button("Back to my clouds", () => this.restore()), { hidden: true })),
    ];
    const sides = [make("span", { class: "left" }, "called A"), make("span", { class: "right" }, "called B")];
    const help = "Drag a disc to move μ and a square to change σ. Dots are samples of z, and crosses are those on the wrong side. The dashed circle is the prior.";
    this.notice = make("span", { class: "trained", role: "status", hidden: "" }, "Gradient descent’s clouds. Yours are kept.");
    root.className = "view clouds";
    this.style = make("style", {});
    root.append(this.style, make("div", { class: "plane" }, this.plane, ...sides, this.notice), make("div", { class: "readings" }, ...panel), make("p", { class: "help" }, help));
  }

  // The view owns the clouds once it has them; what comes back from the page may be behind.
  update({ clouds, start, css }, send) {
    Object.assign(this, { send, start });
    if (this.clouds[0].state) return;
    this.style.textContent = css;
    this.clouds.forEach((cloud, k) => cloud.place(clouds[k]));
    this.draw();
  }

  listen(node, { cloud, by }) {
    const at = ({ clientX, clientY }) => new DOMPoint(clientX, clientY).matrixTransform(this.plane.getScreenCTM().inverse());
    node.onpointerdown = (press) => {
      if (this.own) return this.restore();
      const [grip, from] = [at(press), cloud.state];
      node.setPointerCapture(press.pointerId);
      node.onpointermove = (event) => {
        by(at(event).x - grip.x, at(event).y - grip.y, from);
        this.draw();
      };
    };
    node.onlostpointercapture = () => {
      node.onpointermove = null;
      this.report();
    };
    // Some browsers ignore touch-action on a shape inside an SVG, and would scroll.
    node.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
    node.onkeydown = (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      event.stopPropagation();
      this.restore();
      by(...ARROWS[event.key].map((sign) => 0.05 * sign));
      this.draw();
    };
    node.onkeyup = (event) => event.key in ARROWS && this.report();
  }

  redraw() {
    for (const cloud of this.clouds) cloud.redraw();
    this.draw();
  }

  // Training only shows what it would do: the student's clouds wait in `own`, and only they are reported.
  restore() {
    cancelAnimationFrame(this.request);
    this.own?.forEach((state, k) => this.clouds[k].place(state));
    this.own = null;
    this.back.hidden = this.notice.hidden = true;
    this.draw();
  }

  reset() {
    this.restore();
    this.clouds.forEach((cloud, k) => cloud.place(this.start[k]));
    this.draw();
    this.report();
  }

  // Paced by the clock, so that it takes two seconds however slowly the browser draws.
  train(weight) {
    this.restore();
    this.own = this.clouds.map(({ state }) => state);
    this.back.hidden = this.notice.hidden = false;
    for (const cloud of this.clouds) cloud.squares = null;
    const began = performance.now();
    let step = 0;
    const tick = (now) => {
      for (; step < Math.min(STEPS, ((now - began) * STEPS) / 2000); step++) {
        for (const cloud of this.clouds) cloud.learn(weight, (weight ? 0.09 : 0.04) * (1 - step / STEPS));
      }
      this.draw();
      if (step < STEPS) this.request = requestAnimationFrame(tick);
    };
    this.request = requestAnimationFrame(tick);
  }

  draw() {
    for (const cloud of this.clouds) cloud.draw();
    const mean = (of) => (of(this.clouds[0]) + of(this.clouds[1])) / 2;
    const [error, far, narrow] = [mean((c) => c.error), mean((c) => c.kl[0]), mean((c) => c.kl[1])];
    const shown = { kl: far + narrow, far, narrow, total: error + WEIGHT * (far + narrow) };
    for (const [name, value] of Object.entries(shown)) this.readings[name].textContent = value.toFixed(name === "total" ? 3 : 2);
    this.readings.error.textContent = `${(100 * error).toFixed(1)}%`;
  }

  report() {
    this.send("moved", this.own ?? this.clouds.map(({ state }) => state));
  }

  destroy() {
    cancelAnimationFrame(this.request);
    this.root.remove();
  }
}

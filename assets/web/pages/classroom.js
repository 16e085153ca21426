// The teacher's view: how to join, the queue, and the wall of the class's results.

import { el, Notice, setText } from "../core/dom.js";
import { poll } from "../core/network.js";
import { hundredths, percent, short } from "../core/numbers.js";
import { Chart } from "./wall.js";

const NAMED = 6; // Groups of settings with a colour of their own.

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

// Keeps a node for each item's id, so that an update neither blinks nor takes the focus away.
class List {
  constructor(node, make) {
    Object.assign(this, { node, make, rows: new Map() });
  }

  show(items) {
    this.rows = new Map(items.map(({ id }) => [id, this.rows.get(id) ?? this.make(id)]));
    items.forEach((item) => this.rows.get(item.id).show(item));
    const nodes = [...this.rows.values()].map((row) => row.node);
    const { children } = this.node;
    if (nodes.length !== children.length || nodes.some((node, k) => node !== children[k])) this.node.replaceChildren(...nodes);
  }
}

function queueRow() {
  const [what, who, state, bar] = [el("strong"), el("span"), el("span"), el("progress")];
  const node = el("li", {}, what, who, state, bar);
  const show = ({ beta, settings, teacher, students, place, progress, stopped }) => {
    setText(what, beta === null ? "No β" : `β ${short(beta)}`);
    setText(who, [teacher && "you", students && count(students, "student")].filter(Boolean).join(", "));
    setText(state, stopped ? "stopped" : `place ${place}`);
    state.hidden = !stopped && !place;
    Object.assign(bar, { hidden: !state.hidden, value: progress });
    node.title = settings;
  };
  return { node, show };
}

export default class Classroom {
  constructor(root, api) {
    Object.assign(this, { root, answer: { queue: [], points: [] }, order: [], only: null });
    this.qr = el("img", { alt: "The join link as a QR code" });
    [this.address, this.code] = [el("a", { className: "address" }), el("strong", { className: "code" })];
    const enlarge = el("button", { onclick: () => setText(enlarge, root.classList.toggle("inviting") ? "Show the wall" : "Enlarge") }, "Enlarge");
    const words = el("div", {}, el("p", {}, "Scan, or open"), this.address, el("p", {}, "and type the code"), this.code, enlarge);

    this.load = el("span", { className: "hint" });
    this.queue = new List(el("ol"), queueRow);
    this.charts = [
      new Chart("accuracy", { title: "Accuracy", aside: "on held-out examples", range: () => [0, 1], tick: (value) => `${Math.round(100 * value)}%`, spell: percent }),
      new Chart("separation", {
        title: "Separation",
        aside: "the silhouette of μ",
        range: (values) => [Math.floor(5 * Math.min(-0.1, ...values)) / 5, Math.ceil(5 * Math.max(0.6, ...values)) / 5],
        tick: short,
        spell: hundredths,
      }),
    ];
    this.legend = new List(el("div", { className: "groups" }), (group) => this.legendEntry(group));
    this.key = el("p", { className: "hint" });
    this.notice = new Notice(() => {});

    const sheet = el("link", { rel: "stylesheet", href: `${api}/web/pages/classroom.css`, onload: () => (root.style.visibility = "") });
    root.className = "view classroom";
    root.style.visibility = "hidden";
    root.append(
      sheet,
      el("section", { className: "join" }, this.qr, words),
      el("section", { className: "turns" }, el("p", {}, el("strong", {}, "Queue"), " ", this.load), this.queue.node),
      el("section", { className: "wall" }, this.notice.node, ...this.charts.map((chart) => chart.node), this.legend.node, this.key),
    );
    this.stop = poll({
      address: () => `${api}/classroom`,
      trouble: (text) => this.notice.show(text, false),
      receive: (answer) => this.draw(answer),
      pause: () => 1000,
    });
  }

  legendEntry(group) {
    const text = el("span");
    const choose = () => {
      this.only = this.only === group ? null : group;
      this.draw(this.answer);
    };
    const node = el("button", { onclick: choose, title: `Show only: ${group}` }, el("i"), text);
    const show = ({ colour, runs }) => {
      setText(text, `${group}: ${count(runs, "run")}`);
      node.style.setProperty("--colour", colour);
      node.ariaPressed = this.only === group;
    };
    return { node, show };
  }

  update(data) {
    this.data = data;
    if (this.qr.src !== data.qr) this.qr.src = data.qr;
    this.address.href = data.link;
    setText(this.address, data.address);
    setText(this.code, data.code);
    this.draw(this.answer);
  }

  draw(answer) {
    const { queue, points } = (this.answer = answer);
    if (!this.data) return;
    const waiting = queue.filter(({ place }) => place).length;
    const training = queue.filter(({ place, stopped }) => !place && !stopped).length;
    setText(this.load, queue.length ? `${training} training, ${waiting} waiting` : "is empty");
    this.queue.show(queue);

    const sizes = new Map();
    for (const { group } of points) sizes.set(group, (sizes.get(group) ?? 0) + 1);
    if (!sizes.has(this.only)) this.only = null;
    // The commonest groups are named, and each keeps its colour for as long as it is.
    const named = [...sizes.keys()].sort((a, b) => sizes.get(b) - sizes.get(a)).slice(0, NAMED);
    const fresh = named.filter((group) => !this.order.includes(group));
    this.order = Array.from({ length: NAMED }, (_, k) => (named.includes(this.order[k]) ? this.order[k] : fresh.shift()));
    const colours = this.data.colours.filter((_, k) => k !== 3); // The fourth is a grey.
    const colour = (group) => colours[this.order.indexOf(group)] ?? this.data.grey;
    this.legend.show(this.order.filter(Boolean).map((id) => ({ id, colour: colour(id), runs: sizes.get(id) })));

    const shown = points.filter(({ group }) => !this.only || group === this.only);
    for (const chart of this.charts) chart.draw(shown.map((point) => ({ ...point, colour: colour(point.group), named: named.includes(point.group) })));
    const others = sizes.size > NAMED ? " Grey: other settings." : "";
    const key = `${count(points.length, "run")}. A point is one run’s GDVM, hollow until it ends. Dashed: the CNN.${others}`;
    setText(this.key, points.length ? key : "Each run that the class trains appears here as a point.");
  }

  destroy() {
    this.stop();
    this.charts.forEach((chart) => chart.destroy());
    this.root.remove();
  }
}

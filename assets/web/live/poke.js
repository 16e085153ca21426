// "Test an input": has a run's final networks answer a new input, and marks that in the live view's scenes.

import { setText } from "../core/dom.js";
import { place } from "../core/landings.js";
import { Lead } from "../core/lead.js";
import { mix } from "../core/numbers.js";
import { tintBy } from "../core/tints.js";
import { answerInWords, note } from "./answers.js";
import { landingIn } from "./class_plane.js";
import { PokeControls } from "./poke_controls.js";
import { Question } from "./question.js";

/**
 * @typedef {import("../core/landings.js").Landing} Landing
 * @typedef {{ poke: boolean, strangers: boolean, colour: string }} Settings
 * @typedef {{ example: number } | { strokes: number[][][] }} Input
 *
 * @typedef {object} Flight The input's way, in one panel, to the place of the latest answer.
 * @property {Landing} landing
 * @property {string} run
 * @property {string} subject The run and the input, without the sliders.
 * @property {number[]} from
 * @property {number[]} at
 * @property {number} began
 * @property {Landing[]} trail The earlier answers on this subject.
 */

const GLIDE = 140; // Milliseconds from one answer's place to the next.
const TRAIL = 200;
const MOST_POINTS = 400; // Of a drawing, which has to fit into an address.
const NO_MODEL = "stopped early, so it cannot answer";
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** @param {number[][][]} strokes */
function thinned(strokes) {
  const gap = Math.ceil(strokes.flat().length / MOST_POINTS);
  return strokes.map((stroke) => stroke.filter((_, i) => i % gap === 0 || i === stroke.length - 1));
}

/**
 * Among digits a 6, which the slider can turn into a 9. Otherwise a point that is drawn in colour.
 * @param {{ clouded: number[], truth: (index: number) => string }} samples
 */
function firstExample(samples) {
  const { clouded } = samples;
  return { example: clouded.findLast((i) => samples.truth(i) === "6") ?? clouded[0] ?? 0 };
}

/**
 * A landing with the coordinates of the scene's plane, if that passes through three classes.
 * @param {Landing} landing
 * @param {{ planeAxes?: number[][] }} scene
 * @returns {Landing}
 */
function inScene(landing, { planeAxes }) {
  const { span, spanFactor } = landing;
  return planeAxes && span
    ? { ...landing, ...landingIn({ span, spanFactor }, planeAxes) }
    : landing;
}

export class Poke {
  /** @param {any} view The live view, which calls `describe` and `decorate` as it draws. */
  constructor(view) {
    this.view = view;
    /** @type {Settings} */
    this.settings = { poke: false, strangers: false, colour: "class" };
    this.lead = new Lead((/** @type {Settings} */ settings) => this.apply(settings));
    const refresh = () => view.refresh();
    this.offer = new Question(refresh);
    this.reply = new Question(refresh);
    this.visit = new Question(refresh);
    /** @type {Input} */
    this.input = { example: 0 };
    this.samplesKey = "";
    /** @type {number | null} Where the dimension slider is held. */
    this.draggedDim = null;
    /** @type {Flight[]} */
    this.flights = [];
    /** @type {WeakMap<object, import("../core/tints.js").Tint>} */
    this.tints = new WeakMap();
    this.controls = new PokeControls({
      draw: (strokes) => this.draw(strokes),
      nextExample: () => this.nextExample(),
      alter: () => this.goToEnd(),
      goToEnd: () => this.goToEnd(),
      choose: (name, value) => this.choose(name, value),
    });
    view.transport.node.append(this.controls.button);
    view.curves.node.before(this.controls.node);
    this.pickByPointer(view.panels.node);
    // "Is it luck?" draws on the curves, which these controls would hide.
    view.luck.button.addEventListener("click", () => {
      if (view.luck.on && this.settings.poke) this.choose("poke", false);
    });
  }

  /** @param {HTMLElement} panels */
  pickByPointer(panels) {
    let pressed = [0, 0];
    const pick = () => {
      const { hovered } = this.view.shared;
      if (this.settings.poke && hovered !== null) this.pick(hovered);
    };
    panels.addEventListener("pointerdown", ({ x, y }) => {
      pressed = [x, y];
    });
    panels.addEventListener("pointerup", ({ x, y }) => {
      if (Math.hypot(x - pressed[0], y - pressed[1]) < 4) pick();
    });
    panels.addEventListener("keydown", ({ key }) => key === "Enter" && pick());
  }

  /** @param {Settings} settings Those of the page's link, among others. */
  receive({ poke, strangers, colour }) {
    const settings = { poke, strangers, colour };
    this.lead.receive(settings, settings);
  }

  /** @param {Settings} settings */
  apply(settings) {
    if (settings.colour !== this.settings.colour) this.tints = new WeakMap();
    this.settings = settings;
    this.controls.show(settings);
    this.view.root.classList.toggle("poking", settings.poke);
    this.view.colouring.text.hidden = settings.colour !== "class";
    this.view.refresh();
  }

  /**
   * @param {keyof Settings} name
   * @param {boolean | string} value
   */
  choose(name, value) {
    this.lead.take({ [name]: value });
    this.apply({ ...this.settings, [name]: value });
    this.view.send(name, value);
    if (value === true) this.goToEnd();
  }

  /** @param {number[][][]} strokes */
  draw(strokes) {
    if (strokes.length) this.use({ strokes: thinned(strokes) });
    else this.use(firstExample(this.view.reel.samples));
  }

  /** @param {number} example */
  pick(example) {
    this.controls.pad.wipe();
    this.view.shared.hovered = null; // Its card would cover the answer.
    this.use({ example });
  }

  nextExample() {
    const order = this.view.reel?.samples.order ?? [0];
    const at = "example" in this.input ? order.indexOf(this.input.example) : -1;
    this.pick(order[(at + 1) % order.length]);
  }

  /** @param {Input} input */
  use(input) {
    this.input = input;
    this.controls.resetSliders();
    this.goToEnd();
  }

  /** Only the last frame shows the latent space of the networks that answer. */
  goToEnd() {
    const { reel, transport } = this.view;
    if (reel?.complete) transport.seek(reel.frames.length - 1, false);
    for (const question of [this.offer, this.reply, this.visit]) question.retry();
    this.view.refresh();
  }

  get isAtEnd() {
    const { reel, still, transport } = this.view;
    return !still && reel.complete && transport.position >= reel.frames.length - 1;
  }

  /** Ask whatever has changed, and write the answers that are there. */
  describe() {
    const { reel, api, data } = this.view;
    const { controls, offer, reply, visit, settings } = this;
    if (!settings.poke || !reel) return;
    const { run, samples } = reel;
    if (samples.key !== this.samplesKey) {
      this.samplesKey = samples.key;
      this.input = firstExample(samples);
      controls.pad.wipe();
      controls.resetSliders();
    }
    const route = `${api}/runs/${run.id}/poke`;
    const { rotation, noise } = controls;
    const parts = Object.entries({ ...this.input, rotation: rotation.value, noise: noise.value });
    const query = new URLSearchParams(parts.map(([name, part]) => [name, JSON.stringify(part)]));
    const isTrained = reel.complete && !reel.failed;
    offer.put(run.id, `${route}/offer`);
    const topic = "example" in this.input ? `example ${this.input.example}` : "drawing";
    if (isTrained) reply.put(run.id, `${route}/answer?${query}`, topic);
    if (isTrained && settings.strangers) visit.put(run.id, `${route}/strangers`);
    if (offer.answer?.inputShape) {
      controls.offer(offer.answer);
      this.network = offer.answer;
    }
    const latentDim =
      this.draggedDim ?? this.view.lead.ahead.latent_dim ?? data.settings.latent_dim;
    if (this.network) controls.diagram.draw(this.network, latentDim);
    setText(controls.status, this.state());
    controls.toEnd.hidden = !this.answered(reply) || this.isAtEnd || Boolean(this.view.still);
    controls.write(run.arms, this.sections());
  }

  /**
   * The answer, if it is about the run on screen and is no error.
   * @param {Question} question
   */
  answered({ run, answer }) {
    return run === this.view.reel.run.id && answer?.arms ? answer : null;
  }

  get visitors() {
    return this.settings.strangers ? this.answered(this.visit) : null;
  }

  state() {
    const { reel } = this.view;
    const last = `epoch ${reel.run.epochs}`;
    const questions = [this.offer, this.reply, ...(this.settings.strangers ? [this.visit] : [])];
    const failed = questions.find(({ run, answer }) => run === reel.run.id && answer?.error);
    if (failed) return failed.answer.error;
    if (!reel.complete || reel.failed) return `The networks answer once trained, at ${last}.`;
    if (!this.answered(this.reply)) return "Waiting for the networks…";
    if (!this.isAtEnd) return `The answers are from ${last}, so only that frame marks the input.`;
    const onMap = [...reel.run.arms.keys()].some((k) => reel.map(k, reel.frames.length - 1));
    const sentences = [
      `The answers are from ${last}.`,
      onMap &&
        "On a t-SNE or UMAP, an input is put among its five nearest points in the latent space.",
      reel.planes.chosen && "The input is projected onto the plane, and may lie far from it.",
    ];
    return sentences.filter(Boolean).join(" ");
  }

  sections() {
    const { samples } = this.view.reel;
    const [reply, visit] = [this.answered(this.reply), this.visitors];
    const sections = [];
    /** @type {(arms: any[], say: (arm: any, task: string) => string) => string[]} */
    const texts = (arms, say) => arms.map((arm) => (arm ? say(arm, samples.task) : NO_MODEL));
    if (reply) {
      const { input } = this;
      const heading =
        "example" in input
          ? `An example of “${samples.truth(input.example)}”. Click a point for another.`
          : "Your drawing:";
      sections.push({ heading, texts: texts(reply.arms, answerInWords) });
    }
    if (visit) {
      const heading = `Unfamiliar inputs: ${visit.title}. The menu’s “Uncertainty” measures them.`;
      sections.push({ heading, texts: [] });
    }
    return sections;
  }

  /**
   * Add the tint, the strangers and the poked input to panel `k`'s scene, at frame `index`.
   * @param {any} scene
   * @param {number} k
   * @param {number} index
   */
  decorate(scene, k, index) {
    const { reel, still } = this.view;
    const drawn = this.settings.colour !== "class" && (still ?? reel).arm(k, index);
    if (drawn && !this.tints.has(drawn)) {
      this.tints.set(drawn, tintBy(this.settings.colour, drawn, reel.samples));
    }
    Object.assign(scene, { tint: this.tints.get(drawn), strangers: null, poked: null });
    if (scene.inputs) Object.assign(scene.inputs, { tint: scene.tint, poked: null });
    if (!this.settings.poke || !this.isAtEnd) return;
    const [reply, visit] = [this.answered(this.reply), this.visitors];
    if (visit?.arms[k]) {
      /** @type {Landing[]} */
      const landings = visit.arms[k];
      const places = landings.map((one) => place(inScene(one, scene), scene));
      scene.strangers = { image: visit.image, places };
    }
    const landing = reply?.arms[k];
    if (landing) {
      const words = note(landing, reel.samples.task);
      const flown = { ...inScene(landing, scene), ...this.fly(k, landing, scene) };
      scene.poked = { ...flown, image: reply.image, note: words };
      if (scene.inputs) scene.inputs.poked = { xy: reply.input, trail: [], note: words };
    }
  }

  /**
   * Where the input is on its way to the latest answer's place, and where the sliders have led it.
   * @param {number} k
   * @param {Landing} landing
   * @param {{ kind: string, xy: Float32Array, planeAxes?: number[][] }} scene
   */
  fly(k, landing, scene) {
    const [now, goal] = [performance.now(), place(inScene(landing, scene), scene)];
    const [before, { run, answer }] = [this.flights[k], this.reply];
    if (before?.landing !== landing) {
      const from = before?.run === run ? before.at : goal;
      const subject = answer.address.split("&rotation")[0];
      const trail =
        before?.subject === subject ? [...before.trail.slice(-TRAIL), before.landing] : [];
      this.flights[k] = { landing, run, subject, from, at: goal, began: now, trail };
    }
    const flight = this.flights[k];
    const share = calm.matches ? 1 : Math.min(1, (now - flight.began) / GLIDE);
    flight.at = goal.map((value, axis) => mix(flight.from[axis], value, share));
    if (share < 1) this.view.refresh();
    return { xy: flight.at, trail: flight.trail.map((earlier) => inScene(earlier, scene).xy) };
  }

  destroy() {
    this.lead.drop();
  }
}

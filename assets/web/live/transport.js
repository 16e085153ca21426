// The playhead and its controls. A position is a frame's index, fractional while gliding.

import { el, setText } from "../core/dom.js";
import { loopState } from "./growth.js";
import { short } from "../core/numbers.js";

const FRAMES_PER_SECOND = 2.2; // The default run then takes about 15 seconds.
const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const ICONS = {
  Play: "M3 1l12 7-12 7z",
  Pause: "M3 2h4v12H3zm6 0h4v12H9z",
  Step: "M2 2l9 6-9 6zm9.5 0H14v12h-2.5z",
  Restart: "M8 2.5V0L4 3.5 8 7V4.5a4.3 4.3 0 1 1-4.3 4.3h-2A6.3 6.3 0 1 0 8 2.5z",
};

function label(button, name) {
  if (button.title === name) return button;
  button.title = button.ariaLabel = name;
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", ICONS[name]);
  button.replaceChildren(svg);
  return button;
}

function duration(seconds) {
  return seconds < 100 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

function trainingState({ run, statuses, trouble, place }) {
  const total = run.steps.at(-1);
  const reached = (status) => Math.max(status.step, run.steps[status.frames - 1] ?? 0) / total;
  const running = statuses.filter((status) => ["waiting", "training"].includes(status.state));
  if (trouble) return [0, "not training"];
  if (!statuses.length) return [0, "starting"];
  if (run.watched) return [0, loopState(statuses)];
  if (!running.length) {
    const stopped = statuses.some((status) => status.message);
    return [Math.min(...statuses.map(reached)), stopped ? "stopped" : "trained"];
  }
  const share = Math.min(...running.map(reached));
  if (place) return [share, `place ${place} in the queue`];
  const left = Math.max(...running.map((status) => status.seconds_left ?? -1));
  return [share, left < 0 ? "starting" : `training ${Math.floor(100 * share)}%, ${duration(left)} left`];
}

export class Transport {
  // `goLive` is called to train the settings of a recording.
  constructor(changed, goLive) {
    Object.assign(this, { position: 0, playing: true, goal: 0, last: 0, atEnd: false, pinned: false });
    const act = (action) => () => (action(), changed());
    this.play = el("button", { className: "play", onclick: act(() => this.toggle()) });
    const step = label(el("button", { onclick: act(() => this.step()) }), "Step");
    const restart = label(el("button", { onclick: act(() => this.seek(0, true)) }), "Restart");
    const options = SPEEDS.map((speed) => el("option", { value: speed, selected: speed === 1 }, `${speed}×`));
    this.speed = el("select", { ariaLabel: "Speed", title: "Speed" }, ...options);
    const scrub = () => this.seek(Math.min(this.scrubber.valueAsNumber, this.last), false);
    this.scrubber = el("input", { type: "range", min: 0, value: 0, ariaLabel: "Frame", oninput: act(scrub) });
    this.epoch = el("span", { className: "epoch" });
    this.device = el("span", { className: "device" });
    this.state = el("span");
    this.progress = el("progress", { max: 1, value: 0, ariaLabel: "Training" });
    this.training = el("div", { className: "training quiet" }, this.device, this.state, this.progress);
    this.badge = el("strong", { title: "Trained beforehand with these settings. A live run’s numbers can differ a little." });
    this.live = el("button", { onclick: goLive }, "Train it live");
    this.recorded = el("div", { className: "recorded", hidden: true }, this.badge, this.live);
    const controls = [label(this.play, "Pause"), step, restart, this.speed, this.scrubber, this.epoch, this.training, this.recorded];
    this.node = el("div", { className: "transport" }, ...controls);
  }

  seek(position, playing) {
    Object.assign(this, { position, playing, goal: position, pinned: false });
  }

  // Go to the newest frame, and on to each that arrives, until the playhead is moved otherwise.
  pin() {
    Object.assign(this, { playing: false, pinned: true });
  }

  // `newest` is the last frame that may be shown.
  keepUp(newest) {
    if (this.pinned) this.position = this.goal = newest;
  }

  toggle() {
    if (this.atEnd) this.seek(0, true);
    // Pausing settles on a frame: what lies between two is only a blend.
    else Object.assign(this, { playing: !this.playing, goal: Math.ceil(this.position), pinned: false });
  }

  step() {
    const from = this.playing ? Math.floor(this.position) : this.goal;
    Object.assign(this, { playing: false, goal: Math.min(from + 1, this.last), pinned: false });
  }

  back() {
    this.seek(Math.max(0, Math.ceil(this.position) - 1), false);
  }

  // Frames in a second of playing.
  get rate() {
    return Number(this.speed.value) * FRAMES_PER_SECOND;
  }

  // Move on by `seconds`, no further than frame `limit`. Returns whether there is further to go.
  advance(seconds, limit) {
    const target = Math.min(limit, this.playing ? Infinity : this.goal);
    const rate = Math.max(this.rate, this.playing ? 0 : 2 * FRAMES_PER_SECOND);
    this.position = Math.min(target, this.position + seconds * rate);
    return this.position < target;
  }

  // `reel` is on screen; `training` is the one being waited for, if that is another.
  // `still` is the end of a recorded sweep's run, if that covers `reel`.
  show(reel, training, still) {
    const { steps, stepsPerEpoch, epochs } = (still ?? reel).run;
    const index = still ? still.frames.length - 1 : Math.floor(this.position);
    this.last = Math.max(0, reel.frames.length - 1);
    this.atEnd = reel.complete && this.position >= this.last;
    label(this.play, this.playing && !this.atEnd ? "Pause" : "Play");
    const epoch = `epoch ${short(Math.round((100 * steps[index]) / stepsPerEpoch) / 100, 4)} of ${epochs}`;
    Object.assign(this.scrubber, { max: steps.length - 1, value: index, ariaValueText: epoch });
    setText(this.epoch, epoch);
    const [share, state] = trainingState(training);
    setText(this.device, `${training.run.device} · `);
    setText(this.state, state);
    Object.assign(this.progress, { value: share, hidden: Boolean(training.run.watched) });
    this.training.hidden = Boolean(still || training.run.recorded);
    this.recorded.hidden = !this.training.hidden;
    setText(this.badge, still ? "Recorded sweep: let go to train live" : "Recording");
    this.live.hidden = Boolean(still) || !this.offersLive;
  }
}

// A `try` step in the app: the Lab's live view and controls, with the state that Streamlit holds there.

import { el, Notice, setText } from "../../core/dom.js";
import { POST, poll } from "../../core/network.js";
import LiveView from "../../live/live.js";
import { caution, Progress } from "../parts.js";
import { Controls } from "./controls.js";
import { openingPlace, orderOf, request } from "./requests.js";

/** @import { Desk, ExperimentBlock } from "../types.js" */
/** @import { App } from "./requests.js" */

const HEIGHT = { usual: 520, projected: 600 };
const PROBE_PAUSE = 300; // Milliseconds between requests while the step's probe is computed.
const TAKEOVER =
  "This computer now trains every panel. It rounds differently from the recording, so numbers may shift.";
const DIVERGED = "This run diverged, so there is nothing to explain. Try other settings.";

export class ServerRuns {
  /** @param {ExperimentBlock} block @param {Desk} desk @param {App} app */
  constructor(block, desk, app) {
    this.block = block;
    this.desk = desk;
    this.app = app;
    this.form = `lesson ${desk.lesson.name} ${desk.step.key}`;
    /** @type {any} What the live view plays: the run, and the Lab's state as `settings`. */
    this.shown = null;
    /** @type {[string, unknown][]} Changes that the server has yet to apply. */
    this.changes = [];
    this.isAsking = false;
    this.isGone = false;
    this.hasWatched = false;
    this.stopRepeating = () => {};
    this.controls = new Controls(this.form, (name, value) => this.change(name, value));
    /** @type {any} */
    this.notice = new Notice(() => this.open(true));
    this.note = caution();
    this.progress = new Progress();
    const root = el("div");
    /** @type {any} */
    this.view = new LiveView(root, app.api);
    root.hidden = true;
    const parts = [this.controls.node, this.notice.node, root, this.note, this.progress.node];
    this.node = el("div", { className: "experiment trained" }, ...parts);
  }

  get place() {
    return this.controls.place;
  }

  start() {
    this.open();
  }

  /** What a control or the live view has changed. @param {string} name @param {unknown} value */
  change(name, value) {
    this.changes.push([name, value]);
    this.open();
  }

  /** Any parameter of the Lab's link goes to the server as it is. @param {string} name @param {any} value */
  hear(name, value) {
    if (name === "progress") this.finish(value.watched);
    else if (name === "retry") this.open(true);
    else if (name === "projector") this.app.send(name, false);
    else if (name in this.shown.settings) this.change(name, name === "live" || value);
  }

  get order() {
    const { lesson, step, sheet, linked } = this.desk;
    const runs = sheet.runs(lesson.name, step.key);
    // Once this machine has trained for the step, a reload must not bring the recording back.
    const live = linked.live ?? runs.some((run) => !run.is_recording);
    return {
      ...orderOf(this.block, this.desk, this.app),
      place: { ...openingPlace(this.desk, this.block.controlNames), live },
      state: this.shown?.settings ?? null,
      after: this.shown?.run.id ?? null,
    };
  }

  /** Have the server apply the changes. Orders go one at a time, since each builds on the last. */
  async open(retry = false) {
    if (this.isAsking) return;
    this.isAsking = true;
    const changes = this.changes.splice(0);
    const order = { ...this.order, changes, retry };
    try {
      const answer = await request(`${this.app.api}/lessons/run`, order);
      if (!this.isGone) this.accept(answer, changes.length > 0);
    } catch (error) {
      const still = this.shown ? " The earlier run is still shown." : "";
      this.notice.show(/** @type {Error} */ (error).message + still, true);
      // "Try again" asks for them again, and so does the next change, which may mend them.
      this.changes.unshift(...changes);
      return;
    } finally {
      this.isAsking = false;
    }
    if (this.changes.length && !this.isGone) this.open();
  }

  /** @param {{ view: any, controls: any[], note: string }} answer @param {boolean} wasChanged */
  accept({ view, controls, note }, wasChanged) {
    const before = this.shown?.run;
    this.shown = view;
    this.notice.show("", false);
    if (!this.changes.length) this.controls.show(controls);
    if (wasChanged) this.desk.moved({ ...this.controls.values });
    if (view.run.id !== before?.id) {
      const isTakeover = before?.recorded && !view.run.recorded;
      setText(this.note, isTakeover ? `${note} ${TAKEOVER}` : note);
      this.stopRepeating();
      this.progress.show();
      this.hasWatched = false;
      this.desk.show(null);
    }
    this.view.told = null; // Two settings may train alike, so it must report the same run again.
    this.draw();
  }

  draw() {
    if (!this.shown) return;
    const { viewer, projector } = this.app.data;
    const { controlNames } = this.block;
    const options = {
      viewer,
      form: this.form,
      height: projector ? HEIGHT.projected : HEIGHT.usual,
      shortcuts: projector ? controlNames : null,
      explained: true,
      ahead: controlNames.includes("beta"),
    };
    this.view.root.hidden = false;
    this.view.update({ ...this.shown, ...options }, this.hear.bind(this));
  }

  /** Training has ended, or the playhead has got to the end. @param {boolean} hasWatched */
  async finish(hasWatched) {
    const { shown, desk } = this;
    this.hasWatched ||= hasWatched;
    try {
      const { run, isFinal, progress } = await request(
        `${this.app.api}/lessons/outcome`,
        this.order,
      );
      if (shown !== this.shown || this.isGone) return;
      if (progress) {
        setTimeout(() => shown === this.shown && !this.isGone && this.finish(false), PROBE_PAUSE);
        return;
      }
      if (!run) return setText(this.note, isFinal ? DIVERGED : "");
      desk.sheet.addRun(run);
      desk.show(run);
      if (this.hasWatched) desk.watched();
      if (!run.is_recording) this.repeatRecording(run);
    } catch (error) {
      this.notice.show(/** @type {Error} */ (error).message, true);
    }
  }

  /** Have a recording that was tried trained here too. @param {import("../../work/entries.js").Result} latest */
  repeatRecording(latest) {
    const { sheet, lesson, step } = this.desk;
    const runs = sheet.runs(lesson.name, step.key);
    this.stopRepeating();
    if (!runs.some((run) => run.is_recording)) return;
    this.stopRepeating = poll({
      address: () => `${this.app.api}/lessons/repeat`,
      options: { ...POST, body: JSON.stringify({ ...this.order, runs }) },
      trouble: () => {}, // The recording then stays in a table of its own.
      pause: () => 500,
      receive: (/** @type {any} */ { progress, run }) => {
        this.progress.show(progress);
        // The run on screen stays the last, which is the one that is handed in.
        for (const result of run ? [run, latest] : []) sheet.addRun(result);
        return !progress;
      },
    });
  }

  destroy() {
    this.isGone = true;
    this.stopRepeating();
    this.controls.destroy();
    this.view.destroy();
  }
}

// "Is it luck?": its button, and the progress and the words that the server sends for it.

import { el, Notice, setText } from "../core/dom.js";
import { Lead } from "../core/lead.js";
import { ask, ordering, POST, poll } from "../core/network.js";

/**
 * @typedef {object} Answer What gdvm/server/luck.py sends.
 * @property {number} seeds How many have ended.
 * @property {number} total
 * @property {number} share Of the training.
 * @property {boolean} waiting Whether other work has the workers.
 * @property {boolean} ended
 * @property {string | null} failure
 * @property {import("./bands.js").Bands} bands
 * @property {{ lines: Record<string, string[][]>, note: string } | null} words
 */

/** @typedef {{ run: { id: string, recorded: boolean }, settings: object, viewer: string, form: string }} ViewData */

const [PAUSE, WAITING_PAUSE] = [1000, 2500]; // Milliseconds; less than the server's lease.

/** @param {Answer | null} answer */
export function progressText(answer) {
  if (!answer) return "Starting four more seeds…";
  const count = `${answer.seeds} of ${answer.total} seeds are in.`;
  if (answer.ended) return count;
  if (answer.waiting) return `${count} The others wait until more urgent work has ended.`;
  return `Training four more seeds: ${Math.floor(100 * answer.share)}%. ${count}`;
}

/** @param {string[]} parts Every second one is stressed. */
function line(parts) {
  return el("p", {}, ...parts.map((part, i) => (i % 2 ? el("strong", {}, part) : part)));
}

export class Luck {
  /**
   * @param {string} api
   * @param {() => void} changed Redraws the view.
   * @param {(on: boolean) => void} keep Puts the choice in the link.
   */
  constructor(api, changed, keep) {
    this.route = `${api}/luck`;
    this.changed = changed;
    this.on = false;
    this.trouble = "";
    /** @type {{ run: string, viewer: string, stop: () => void } | null} */
    this.asked = null;
    /** @type {Answer | null} */
    this.answer = null;
    /** @type {string[][] | undefined} */
    this.shownLines = undefined;
    this.lead = new Lead((/** @type {boolean} */ on) => {
      this.on = on;
      changed();
    });
    const title = "Train four more seeds of every panel, and compare them";
    this.button = el("button", { className: "luck-button", title }, "Is it luck?");
    this.button.onclick = () => {
      this.turn(!this.on);
      keep(this.on);
      // On a phone the words stand below the panels, out of sight.
      requestAnimationFrame(() => this.node.scrollIntoView({ block: "nearest" }));
    };
    this.notice = new Notice(() => {
      this.forget();
      changed();
    });
    this.lines = el("div", { role: "status" });
    this.note = el("p");
    this.progress = el("progress", { max: 1, value: 0, ariaLabel: "More seeds" });
    const parts = [this.notice.node, this.lines, this.note, this.progress];
    this.node = el("div", { className: "luck", hidden: true }, ...parts);
  }

  /** @param {boolean} on As the page's link has it. */
  receive(on) {
    this.lead.receive(on, { on });
  }

  /** @param {boolean} on As the link is about to have it. */
  turn(on) {
    if (on === this.on) return;
    this.lead.take({ on });
    this.on = on;
    this.changed();
  }

  /**
   * Keep the seeds of this run in training, or those of none.
   * @param {ViewData} data
   */
  follow({ run, settings, viewer, form }) {
    if (!this.on || this.asked?.run !== run.id) this.stop();
    // A recording is about to give way to this machine's run, whose seeds are then compared.
    if (!this.on || this.asked || run.recorded) return;
    const name = `${viewer} ${form}`;
    const stop = poll({
      address: () => ordering(this.route, { settings, run: run.id, retry: !this.answer }, name),
      options: POST,
      trouble: (/** @type {string} */ text) => {
        this.trouble = text;
        this.changed();
      },
      receive: (/** @type {Answer} */ answer) => {
        this.answer = answer;
        return answer.ended;
      },
      pause: () => (this.answer?.waiting ? WAITING_PAUSE : PAUSE),
    });
    this.asked = { run: run.id, viewer: name, stop };
  }

  /** @param {{ id: string } | undefined} run The one on screen. */
  bandsOf(run) {
    return this.answer && this.asked?.run === run?.id ? this.answer.bands : null;
  }

  /** @param {string} measure The key of the chosen measure of separation. */
  describe(measure) {
    const { answer, on, trouble } = this;
    this.button.ariaPressed = String(on);
    this.node.hidden = !on;
    this.notice.show(trouble || answer?.failure || "", Boolean(!trouble && answer?.failure));
    const lines = answer?.words?.lines[measure];
    if (lines !== this.shownLines) this.lines.replaceChildren(...(lines ?? []).map(line));
    this.shownLines = lines;
    setText(this.note, answer?.words?.note ?? (trouble ? "" : progressText(answer)));
    this.note.classList.toggle("quiet", Boolean(lines));
    this.progress.hidden = Boolean(trouble || answer?.ended);
    this.progress.value = answer?.share ?? 0;
  }

  /** Free the workers now, and not only when the lease lapses. */
  stop() {
    if (this.asked && !this.answer?.ended) ask(ordering(this.route, null, this.asked.viewer), POST);
    this.forget();
  }

  forget() {
    this.asked?.stop();
    this.asked = this.answer = null;
    this.trouble = "";
  }

  destroy() {
    this.lead.drop();
    this.stop();
  }
}

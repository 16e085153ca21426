// The teacher's side of a vote within a lesson: the bars, and the buttons that run it.

import { el, setText } from "../../core/dom.js";
import { ask } from "../../core/network.js";
import Votes from "../../pages/votes.js";
import { button, caution } from "../parts.js";

/** @import { Question } from "../types.js" */

const LABELS = {
  start: "Start the vote",
  end: "End the vote",
  reveal: "Reveal the answer",
  hide: "Hide the answer",
};

export class TeachersVote extends Votes {
  /** @param {Question} question @param {string} api @param {() => void} changed */
  constructor({ asked, options }, api, changed) {
    super(el("div", { hidden: true }), api);
    this.changed = changed;
    this.isOpen = false;
    this.topic = { lesson: asked.lesson, question: asked.question };
    this.bars = { ...this.topic, text: "", options, large: false };
    this.buttons = Object.fromEntries(
      Object.entries(LABELS).map(([action, label]) => [
        action,
        Object.assign(
          button(label, () => this.act(action)),
          { hidden: true },
        ),
      ]),
    );
    this.problem = caution();
    const row = el("div", { className: "vote-buttons" }, ...Object.values(this.buttons));
    this.node = el("div", {}, this.root, row, this.problem);
    this.update(this.bars);
  }

  /** @param {string} action */
  async act(action) {
    const body = JSON.stringify({ action, ...this.topic });
    const { error } = await ask(`${this.api}/votes`, { method: "PUT", body });
    setText(this.problem, error ?? "");
    if (this.node.isConnected) this.update(this.bars);
  }

  /** @param {any} tally */
  draw(tally) {
    super.draw(tally);
    const { open, revealed } = tally;
    const { start, end, reveal, hide } = this.buttons;
    this.root.hidden = !(open || revealed);
    [start.hidden, end.hidden] = [open || revealed, !open];
    [reveal.hidden, hide.hidden] = [revealed, !revealed];
    reveal.className = open ? "primary" : "button";
    if (open === this.isOpen) return;
    this.isOpen = open;
    this.changed();
  }
}

// A question that the live view puts to the server, and its latest answer.

import { el } from "../core/dom.js";
import { ask } from "../core/network.js";

const OUTDATED = 400; // Milliseconds for which an answer stands in for that to a slightly changed input.

/** While an answer is awaited, only the latest wording is kept. */
export class Question {
  /** @param {() => void} answered */
  constructor(answered) {
    this.answered = answered;
    this.wanted = this.asked = this.run = this.topic = "";
    this.busy = false;
    /** @type {any} The server's answer for `run`, with its `address` and its picture as `image`. */
    this.answer = null;
  }

  /**
   * @param {string} run
   * @param {string} address
   * @param {string} topic An answer on another topic, or about another run, is dropped at once.
   */
  async put(run, address, topic = "") {
    if (run !== this.run || topic !== this.topic) {
      Object.assign(this, { run, topic, answer: null, asked: "" });
    }
    this.wanted = address;
    if (this.busy) return;
    this.busy = true;
    while (this.asked !== this.wanted) {
      const latest = this.wanted;
      this.asked = latest;
      const timer = setTimeout(() => {
        this.answer = null;
        this.answered();
      }, OUTDATED);
      const answer = { ...(await ask(latest)), address: latest };
      answer.image = answer.picture ? el("img", { src: answer.picture }) : null;
      await answer.image?.decode();
      clearTimeout(timer);
      if (this.asked) this.answer = answer;
      this.answered();
    }
    this.busy = false;
  }

  /** Have the next `put` ask again if this one failed. */
  retry() {
    if (this.answer?.error) this.asked = "";
  }
}

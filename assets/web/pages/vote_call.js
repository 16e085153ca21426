// Calls a student to the class's vote from any page but Lessons, which does so itself.

import { el } from "../core/dom.js";
import { poll } from "../core/network.js";

/** @import { Vote } from "../work/stores.js" */

const PAUSE = 2000; // Milliseconds between requests.

export default class VoteCall {
  /** @param {HTMLElement} root @param {string} api */
  constructor(root, api) {
    const link = el("a", { className: "vote-call", hidden: true }, "Go to the class’s vote");
    this.root = root;
    root.ariaLive = "polite";
    root.append(link);
    this.stop = poll({
      address: () => `${api}/votes/open`,
      receive: (/** @type {{ vote: Vote | null }} */ { vote }) => {
        link.hidden = !vote;
        if (!vote) return;
        const query = new URLSearchParams({ lesson: vote.lesson, step: String(vote.number) });
        link.href = new URL(`lessons?${query}`, api).href;
      },
      trouble: () => {}, // The page's own views report a server that is away.
      pause: () => PAUSE,
      options: {},
    });
  }

  update() {}

  destroy() {
    this.stop();
    this.root.remove();
  }
}

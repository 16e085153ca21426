// A row of download buttons. Each fetches its file from the server, and says so if that fails.

import { el, setText } from "../core/dom.js";
import { download } from "../core/download.js";

/** @typedef {{label: string, address: string, disabled: boolean}} Offer */

const POLL = 1000; // Milliseconds between two questions on how a slow file is coming along.

/** Saves the file, or else returns the reason. @param {string} address */
async function save(address) {
  try {
    const response = await fetch(address);
    if (!response.ok) return (await response.json()).error;
    const name = response.headers.get("content-disposition")?.split("''")[1] ?? "";
    download(await response.blob(), decodeURIComponent(name));
    return "";
  } catch {
    return "The server did not send the file. Try again.";
  }
}

export default class Downloads {
  /** @param {HTMLElement} root @param {string} api */
  constructor(root, api) {
    this.root = root;
    this.api = api;
    /** @type {HTMLButtonElement[]} */
    this.buttons = [];
    this.row = el("div");
    this.problem = el("p", { className: "notice", role: "alert", hidden: true });
    this.activity = el("p", { role: "status", hidden: true });
    root.className = "view downloads";
    root.append(this.row, this.activity, this.problem);
  }

  /**
   * The buttons are kept, since one that is replaced between press and release gets no click.
   * @param {{buttons: Offer[], primary: boolean}} data
   */
  update({ buttons, primary }) {
    for (const spare of this.buttons.splice(buttons.length)) spare.remove();
    buttons.forEach(({ label, address, disabled }, index) => {
      this.buttons[index] ??= this.row.appendChild(el("button"));
      const button = this.buttons[index];
      setText(button, label);
      button.disabled = disabled;
      button.classList.toggle("primary", primary);
      button.onclick = () => this.fetchFile(button, address);
    });
  }

  /** @param {HTMLButtonElement} button @param {string} address */
  async fetchFile(button, address) {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    const timer = setInterval(() => this.showActivity(button, address), POLL);
    const problem = await save(`${this.api}/${address}`);
    clearInterval(timer);
    button.ariaBusy = null;
    this.activity.hidden = true;
    setText(this.problem, problem);
    this.problem.hidden = !problem;
  }

  /** @param {HTMLButtonElement} button @param {string} address */
  async showActivity(button, address) {
    try {
      const response = await fetch(`${this.api}/${address}?activity`);
      const activity = await response.json();
      if (!response.ok || !button.ariaBusy) return;
      setText(this.activity, `${activity}…`);
      this.activity.hidden = false;
    } catch {
      // The download itself reports a lost server.
    }
  }

  destroy() {
    this.root.remove();
  }
}

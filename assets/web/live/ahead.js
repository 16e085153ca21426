// Asks the server to train the β slider's neighbouring stops, for as long as someone is looking.

import { ask, ordering, POST } from "../core/network.js";

const BEAT = 2000; // Milliseconds between requests; less than the server's lease.

/** @typedef {import("./luck.js").ViewData & { ahead?: boolean }} ViewData */

export class Ahead {
  /**
   * @param {string} api
   * @param {() => ViewData | null} watched The view's data, if it is in sight and its run is whole.
   */
  constructor(api, watched) {
    this.route = `${api}/ahead`;
    this.watched = watched;
    this.asking = false;
    /** The run that was last asked about, and the one whose neighbours need nothing more. */
    this.begun = this.settled = "";
    this.timer = setInterval(() => this.renew(), BEAT);
  }

  /** Begin at once if the run is new. Cheap enough to call whenever the view has changed. */
  follow() {
    if (this.watched()?.run.id !== this.begun) this.renew();
  }

  async renew() {
    const data = this.watched();
    if (!data?.ahead || this.asking || data.run.id === this.settled) return;
    const { run, settings, viewer, form } = data;
    this.begun = run.id;
    this.asking = true;
    const { more } = await ask(ordering(this.route, { settings }, `${viewer} ${form}`), POST);
    this.asking = false;
    // An error ends it too, and silently, since nobody has asked for this work.
    if (!more) this.settled = run.id;
  }

  destroy() {
    clearInterval(this.timer);
  }
}

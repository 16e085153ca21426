// The landscape as a view of the app: it is fetched from the server, and reports to Streamlit.

import { Lead } from "../core/lead.js";
import { ask } from "../core/network.js";
import { Landscape } from "./landscape.js";

/** @import { Lab, Option } from "./landscape.js" */

export default class LandscapeInApp {
  /** @param {HTMLElement} root @param {string} api */
  constructor(root, api) {
    /** @type {(name: string, value: unknown) => void} */
    this.send = () => {};
    this.lead = new Lead((/** @type {boolean} */ open) => this.landscape.setOpen(open));
    this.landscape = new Landscape({
      load: (data) => ask(`${api}/landscape?${new URLSearchParams({ data })}`),
      openRun: ({ link }) => {
        this.lead.take({ open: false });
        this.send("run", link);
      },
      toggled: (open) => {
        this.lead.take({ open });
        this.send("toggle", open);
      },
    });
    root.append(this.landscape.node);
    // β's stops follow the dimension slider at once, so its track must not wait for Streamlit.
    /** @param {any} event */
    const followDimension = ({ detail: { form, name, value } }) => {
      const { sets, lab } = this.landscape;
      if (!lab || form !== lab.form || name !== "latent_dim" || value === null) return;
      this.landscape.follow(sets, { ...lab, latent_dim: value });
    };
    this.listening = new AbortController();
    for (const type of ["gdvm-dragging", "gdvm-setting"]) {
      addEventListener(type, followDimension, { signal: this.listening.signal });
    }
  }

  /**
   * @param {{ sets: Option[], lab: Lab, open: boolean, compact: boolean }} data
   * @param {(name: string, value: unknown) => void} send
   */
  update({ sets, lab, open, compact }, send) {
    this.send = send;
    this.landscape.node.classList.toggle("compact", compact);
    this.landscape.follow(sets, lab);
    this.lead.receive(open, { open });
  }

  destroy() {
    this.listening.abort();
    this.lead.drop();
    this.landscape.destroy();
  }
}

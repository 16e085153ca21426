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
  }

  /**
   * @param {{ sets: Option[], lab: Lab, open: boolean }} data
   * @param {(name: string, value: unknown) => void} send
   */
  update({ sets, lab, open }, send) {
    this.send = send;
    this.landscape.follow(sets, lab);
    this.lead.receive(open, { open });
  }

  destroy() {
    this.lead.drop();
    this.landscape.destroy();
  }
}

// The live view of a run that someone's own loop trains: the player, without the Lab's controls.

import { bookmark } from "../core/bookmark.js";
import { readTheme } from "../core/dom.js";
import { serverSource } from "../core/sources.js";
import { Player } from "./player.js";

const PAGE = "watch";

export default class WatchedView {
  /** @param {HTMLElement} root @param {string} api */
  constructor(root, api) {
    this.api = api;
    this.run = "";
    /** @type {any} */
    this.player = new Player(root);
    root.addEventListener("gdvm-drawn", () => {
      const { reel, next } = this.player;
      if (reel && !next) bookmark(PAGE, { run: reel.run.id, ...this.player.place(), linked: 0 });
    });
  }

  /** @param {any} data @param {(name: string, value: unknown) => void} send */
  update({ run, settings, viewer, large, uploadMegabytes }, send) {
    const { player, api } = this;
    player.send = send;
    player.root.classList.toggle("large", large);
    player.save.encoder = { api, megabytes: uploadMegabytes };
    Object.assign(player.shared, { scrolls: false, theme: readTheme(player.root) });
    player.colouring.receive(settings.label, run.data.name);
    player.measure.receive(settings.measure);
    player.projection.receive(settings.view, settings.classes);
    if (run.id !== this.run) {
      const left = bookmark(PAGE);
      const start = !this.run && left?.run === run.id ? left : { step: 0, playing: true };
      player.cue(run, serverSource(api, run, viewer), start);
    }
    this.run = run.id;
    player.refresh();
  }

  destroy() {
    this.player.destroy();
  }
}

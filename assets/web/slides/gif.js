// A player's whole run as an animated GIF. The browser draws it, and the server encodes it.

import { positionsFor, thinned } from "./pacing.js";
import { Slides } from "./slide.js";

const WIDTH = 1280;
const MEGABYTES = 100; // gdvm/server/gif_route.py takes no more.
const SILENT = "The server does not answer. If it has stopped, start it again, then save again.";

/**
 * @typedef {object} Encoder
 * @property {string} api The root of the server's routes.
 * @property {number | null} [megabytes] The most that this person may upload.
 */

/**
 * It plays at the player's speed. Once this is called, the player may change or go.
 * @param {import("./snapshots.js").Player} player
 * @param {Encoder} encoder
 * @param {(text: string) => void} report Hears how far it has come.
 */
export async function gifOf(player, { api, megabytes }, report) {
  const last = player.reel.frames.length - 1;
  const seconds = last / player.transport.rate;
  const slides = new Slides(player, positionsFor(last, seconds));
  const pictures = [];
  for (const index of slides.snapshots.keys()) {
    report(`Drawing picture ${index + 1} of ${slides.snapshots.length}…`);
    pictures.push(await slides.png(index, WIDTH));
  }
  report("Encoding the GIF…");
  const body = new FormData();
  for (const picture of thinned(pictures, 1e6 * (megabytes ?? MEGABYTES))) {
    body.append("picture", picture);
  }
  const options = { method: "PUT", body };
  const answer = await fetch(`${api}/gif?seconds=${seconds}`, options).catch(() => null);
  if (answer?.ok) return answer.blob();
  const refusal = await answer?.json().catch(() => ({ error: `Status ${answer.status}.` }));
  throw new Error(refusal?.error ?? SILENT);
}

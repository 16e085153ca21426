// A watched run in a Jupyter cell. gdvm/notebook.py is the other end.
//
// The kernel is busy with the user's loop, and answers no question. So it sends every answer
// unasked, as a part of the widget's state, where a view that opens late finds it too.

import { embedInCell } from "./cell.js";

/**
 * @param {any} model
 * @param {string} topic "frames", or the method of some maps.
 * @param {{ receive: (answer: any) => unknown, report: (trouble: string) => void }} listener
 * @param {Record<string, number>} heard How many answers on each topic have been passed on.
 */
function listen(model, topic, listener, heard) {
  const hear = () => {
    for (heard[topic] ??= 0; model.get(`_${topic}${heard[topic]}`); heard[topic]++) {
      listener.receive(model.get(`_${topic}${heard[topic]}`));
    }
    listener.report(model.get("_trouble"));
  };
  model.on("change:_sent", hear);
  hear();
  return () => model.off("change:_sent", hear);
}

/** @param {{ model: any, el: HTMLElement }} widget */
function render({ model, el }) {
  const { player, destroy } = embedInCell(el, model.get("_height"));
  /** @type {Record<string, number>} */
  const heard = {};
  const follow = (/** @type {any} */ reel) => listen(model, "frames", reel, heard);
  /** @param {string} method @param {any} track */
  const followMaps = (method, track) => {
    track.receive({ arms: [], complete: false }); // The PCA is shown until the kernel has time.
    return listen(model, method, track, heard);
  };
  /** @param {string} what @param {string} value */
  player.send = (what, value) => {
    if (what === "retry") model.send({ retry: true });
    if (what !== "view") return;
    model.set("projection", value);
    model.save_changes();
  };
  const project = () => {
    player.projection.receive(model.get("projection"));
    player.refresh();
  };
  model.on("change:projection", project);
  project();
  player.play(model.get("_described"), { sheet: model.get("_sheet"), follow, followMaps });
  return destroy;
}

export default { render };

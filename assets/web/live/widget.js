// The live view in a Jupyter cell, as an anywidget module. gdvm/notebook.py is the other end.

import { el } from "../core/dom.js";
import { embedInCell } from "./cell.js";
import Slider from "./slider.js";

const PATIENCE = 4000; // Milliseconds.
const SILENT = "The kernel does not answer. It may be busy with another cell; if it has restarted, run this cell again.";

// Asks for frames one batch at a time, which is also what keeps the run training.
function kernelSource(model, run) {
  // `listener` is a reel or a track of maps. `pause(answer)` gives the milliseconds until the next question.
  const keepAsking = (listener, question, pause) => {
    let ticket, timer;
    const ask = () => {
      ticket = Math.random(); // Every view of this widget hears every answer.
      timer = setTimeout(() => listener.report(SILENT), PATIENCE);
      model.send({ ticket, run: run.id, ...question() });
    };
    const hear = (answer) => {
      if (answer.ticket !== ticket) return;
      clearTimeout(timer);
      listener.report(answer.error ?? "");
      if (answer.error) timer = setTimeout(ask, 1000);
      else if (!listener.receive(answer)) timer = setTimeout(ask, pause(answer));
    };
    model.on("msg:custom", hear);
    ask();
    return () => {
      clearTimeout(timer);
      model.off("msg:custom", hear);
    };
  };
  const follow = (reel) => keepAsking(reel, () => ({ start: reel.frames.length }), ({ frames }) => (frames.length ? 0 : reel.complete ? 500 : 100));
  const followMaps = (method, track) => keepAsking(track, () => ({ method, starts: track.starts }), () => track.pause);
  return { sheet: model.get("_sheet"), follow, followMaps };
}

function addSlider(row, model, name, form) {
  const slider = new Slider(row.appendChild(el("div", { style: "flex: 1" })));
  const choose = (_, value) => {
    model.set(name, value);
    model.save_changes();
  };
  const show = () => slider.update({ ...model.get("_sliders")[name], form }, choose);
  model.on("change:_sliders", show);
  show();
  return slider;
}

function render({ model, el: element }) {
  const { player, destroy } = embedInCell(element, model.get("_height"));
  const row = el("div", { style: "display: flex; gap: 24px; padding: 0 4px" });
  player.root.prepend(row);
  const form = Math.random(); // Other cells have sliders too.
  const sliders = Object.keys(model.get("_sliders")).map((name) => addSlider(row, model, name, form));
  const play = () => player.play(model.get("_described"), kernelSource(model, model.get("_described")));
  player.send = (what) => what === "retry" && model.send({ retry: true });
  model.on("change:_described", play);
  model.on("msg:custom", ({ refused }) => refused && (player.next?.reel ?? player.reel).report(refused));
  play();
  return () => {
    destroy();
    for (const slider of sliders) slider.destroy();
  };
}

export default { render };

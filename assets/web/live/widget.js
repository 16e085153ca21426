// The live view in a Jupyter cell, as an anywidget module. gdvm/notebook.py is the other end.

import { el } from "../core/dom.js";
import { embedInCell } from "./cell.js";
import { kernelSource } from "./kernel_source.js";
import Slider from "./slider.js";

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
  player.curves.choice.usualCount = 4; // So many fit beside the panels, which then have the height.
  const row = el("div", { style: "display: flex; gap: 24px; padding: 0 4px" });
  if (model.get("_sliders")) player.root.prepend(row);
  const form = Math.random(); // Other cells have sliders too.
  const sliders = Object.keys(model.get("_sliders") ?? {}).map((name) => addSlider(row, model, name, form));
  const play = () => player.play(model.get("_playing").run, kernelSource(model));
  const project = () => {
    player.projection.receive(model.get("projection"));
    player.refresh();
  };
  player.send = (what, value) => {
    if (what === "retry") model.send({ retry: true });
    if (what !== "view") return;
    model.set("projection", value);
    model.save_changes();
  };
  model.on("change:projection", project);
  model.on("change:_playing", play);
  model.on("msg:custom", ({ refused }) => refused && (player.next?.reel ?? player.reel).report(refused));
  project();
  play();
  return () => {
    destroy();
    for (const slider of sliders) slider.destroy();
  };
}

export default { render };

// The words around the Lab's scatters.

import { el, setText } from "../core/dom.js";
import { latentName } from "../core/latent_name.js";
import { loopFooter } from "./growth.js";
import { percent, short } from "../core/numbers.js";
import { projectionCaption, projectionKey } from "./projection.js";

function detail(arm, step) {
  return arm.detail ?? `β = ${short(arm.course.findLast(([from]) => from <= step)[1], 6)}`;
}

function footer({ test, message }, atEnd, samples, measure) {
  if (message) return "Stopped early: no test score.";
  if (samples.trainedOn) return "Trained on every example, these too: no test score.";
  if (!test || !atEnd) return "The test score comes at the end.";
  return samples.testScores(test, measure.spell(test));
}

// `wider` is how many times wider than the last panel's this panel's axes are.
export function captionPanel(panel, reel, k, index, wider, measure) {
  const { run, samples } = reel;
  const shown = reel.arm(k, index);
  setText(panel.detail, detail(run.arms[k], run.steps[index]));
  const atEnd = index === run.steps.length - 1;
  setText(panel.footer, run.watched ? loopFooter(run, reel.statuses[k], index) : footer(reel.statuses[k], atEnd, samples, measure));
  panel.footer.classList.toggle("final", atEnd && Boolean(reel.statuses[k].test));
  const { [samples.metric]: score, spread } = shown?.metrics ?? {};
  setText(panel.scores, shown ? `${samples.scoreName} ${percent(score)}${samples.sampleSize ? ` on ${samples.sampleSize}` : ""} · ${measure.spell(shown.metrics)}` : "");
  if (!shown) return setText(panel.caption, "");
  const plane = reel.planes.of(shown);
  const [what, remark] = plane ? reel.planes.caption(plane, run.arms[k]) : shown.share === undefined ? [`${samples.trainedOn ? "Training" : "Held-out"} ${latentName(run.arms[k])}`] : projectionCaption(reel.maps, reel.map(k, index), run.arms[k], shown.share);
  const scale = wider > 1.4 ? `scale ${short(wider, 2)} times ${run.arms.at(-1).name}’s` : `spread ${short(spread, 2)}`;
  setText(panel.caption, `${what} · ${remark || scale}`);
}

export function key(reel, index, scrolls) {
  const { run, samples, maps } = reel;
  const plane = reel.planes.of(reel.arm(maps.mapped.lastIndexOf(true), index));
  const arms = run.arms.map((arm) => el("span", { "--arm": arm.colour }, el("i"), arm.name));
  const strip = run.arms.every((arm) => arm.latentDim === 1);
  const planes = [
    ...(run.watched?.noise === false ? [] : [`${strip ? "Bars: ±σ" : "Ellipses: σ"} of ${(plane?.withEllipse ?? samples.clouded).length} points`]),
    ...(run.watched?.noise === false ? [] : [strip ? "Dashed lines: the prior’s ±1" : "Dashed circle: the prior"]),
    ...(maps.inUse || (run.watched && arms.length === 1) ? [] : [`Box: ${run.arms.at(-1).name}’s whole panel`]),
    ...samples.legend(maps.inUse || plane?.head ? { ...run, latentDim: 2 } : run).map((text) => (plane?.head ? `${text} on the plane` : text)),
  ];
  const parts = [...(maps.everywhere ? [] : planes), ...(maps.inUse ? [projectionKey(maps)] : [])];
  const zoom = el("span", { className: "mouse" }, scrolls ? "Ctrl+scroll zooms" : "Scroll to zoom");
  return [...arms, ...parts.map((part) => el("span", {}, part)), zoom];
}

// `earlier` says that the picture is still that of the run before.
export function queueing({ place }, earlier) {
  if (!place) return "";
  return `The server is busy. Your run is number ${place} in the queue, and trains to its end when its turn comes.${earlier ? " The picture is still the earlier one." : ""}`;
}

// Arms that stopped for the same reason share a sentence.
export function stoppages({ run, statuses }) {
  const messages = new Set(statuses.map((status) => status.message).filter(Boolean));
  const names = (message) => run.arms.filter((_, k) => statuses[k].message === message).map((arm) => arm.name);
  return [...messages].map((message) => `${names(message).join(" and ")}: ${message}`).join(" ");
}

// The words around the Lab's scatters.

import { el, setText } from "../core/dom.js";
import { percent, short } from "../core/numbers.js";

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
  setText(panel.footer, footer(reel.statuses[k], atEnd, samples, measure));
  panel.footer.classList.toggle("final", atEnd && Boolean(reel.statuses[k].test));
  const { [samples.metric]: score, spread } = shown?.metrics ?? {};
  setText(panel.scores, shown ? `${samples.scoreName} ${percent(score)} · separation ${measure.spell(shown.metrics)}` : "");
  if (!shown) return setText(panel.caption, "");
  const what = shown.share === undefined ? `${samples.trainedOn ? "Training" : "Held-out"} μ` : `PCA of ${run.arms[k].latentDim}-D μ (${Math.round(100 * shown.share)}% shown)`;
  const scale = wider > 1.4 ? `axes ${short(wider, 2)}× ${run.arms.at(-1).name}’s` : `spread ${short(spread, 2)}`;
  setText(panel.caption, `${what} · ${scale}`);
}

export function key({ run, samples }, scrolls) {
  const arms = run.arms.map((arm) => el("span", { "--arm": arm.colour }, el("i"), arm.name));
  const strip = run.arms.every((arm) => arm.latentDim === 1);
  const parts = [
    `${strip ? "Bars: ±σ" : "Ellipses: σ"} of ${samples.clouded.length} points`,
    strip ? "Dashed lines: the prior’s ±1" : "Dashed circle: the prior",
    `Box: ${run.arms.at(-1).name}’s whole panel`,
    ...samples.legend(run),
  ];
  const zoom = el("span", { className: "mouse" }, scrolls ? "Ctrl+scroll zooms" : "Scroll to zoom");
  return [...arms, ...parts.map((part) => el("span", {}, part)), zoom];
}

// `earlier` says that the picture is still that of the run before.
export function queueing({ place }, earlier) {
  if (!place) return "";
  return `The server is busy. Your run is number ${place} in the queue, and trains as soon as its turn comes.${earlier ? " The picture is still the earlier one." : ""}`;
}

// Arms that stopped for the same reason share a sentence.
export function stoppages({ run, statuses }) {
  const messages = new Set(statuses.map((status) => status.message).filter(Boolean));
  const names = (message) => run.arms.filter((_, k) => statuses[k].message === message).map((arm) => arm.name);
  return [...messages].map((message) => `${names(message).join(" and ")}: ${message}`).join(" ");
}

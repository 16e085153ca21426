// A watched run has no length or curves that are known beforehand. Both follow from its frames.

/** @typedef {{ state: string, frames: number, message?: string | null }} Status */

/**
 * The run's description, brought up to date.
 * @param {any} run
 * @param {{ arms: ({ metrics: Record<string, number> } | null)[] }[]} frames The newest.
 * @param {Status[]} statuses
 */
export function grown(run, frames, statuses) {
  const count = Math.max(1, ...statuses.map((status) => status.frames));
  const { figurePrefix } = run.watched;
  const names = frames.flatMap(({ arms }) =>
    arms.flatMap((arm) => Object.keys(arm?.metrics ?? {})),
  );
  const drawn = new Set(run.charts.map((/** @type {{ metric: string }} */ { metric }) => metric));
  const charts = [...new Set(names)]
    .filter((metric) => metric.startsWith(figurePrefix) && !drawn.has(metric))
    .map((metric) => ({
      metric,
      title: metric.slice(figurePrefix.length),
      aside: "",
      scale: "free",
    }));
  return {
    ...run,
    steps: [...Array(count).keys()],
    epochs: Math.round((100 * (count - 1)) / run.stepsPerEpoch) / 100,
    charts: [...run.charts, ...charts],
  };
}

/** @param {Status[]} statuses */
export function loopState(statuses) {
  if (statuses.some(({ state }) => state === "waiting")) return "running";
  return statuses.some(({ message }) => message) ? "stopped" : "ended";
}

/**
 * What stands under a watched arm's panel.
 * @param {{ stepsPerEpoch: number }} run
 * @param {Status} status
 * @param {number} index The frame on screen.
 */
export function loopFooter({ stepsPerEpoch }, { state, frames, message }, index) {
  if (state === "waiting" || index < frames - 1) return "";
  const epoch = Math.round((100 * Math.max(0, frames - 1)) / stepsPerEpoch) / 100;
  return `Its loop ${message ? "stopped" : "ended"} at epoch ${epoch}.`;
}

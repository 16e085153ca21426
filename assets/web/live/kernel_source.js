// A run's frames from a notebook's kernel. gdvm/notebook.py is the other end.
//
// The kernel may be busy with the user's loop, and then answers no question. So it sends every
// answer unasked, as a part of the widget's state, where a view that opens late finds it too.

const HEARTBEAT = 1000; // Milliseconds.
const PATIENCE = 4; // Heartbeats without an answer.
const SILENT =
  "The kernel does not answer. It may be busy with another cell; if it has restarted, run this cell again.";

/** @typedef {{ receive: (answer: any) => unknown, report: (trouble: string) => void }} Listener */

/**
 * Tell the kernel that the run is on screen, which is what keeps it training.
 * @param {any} model
 * @param {Listener & { complete: boolean }} reel
 */
function keepTraining(model, reel) {
  let unanswered = 0;
  const beat = () => {
    if (reel.complete) return;
    if (unanswered >= PATIENCE) reel.report(SILENT);
    unanswered++;
    model.send({ viewing: true });
  };
  /** @param {{ alive?: boolean }} message */
  const hear = ({ alive }) => {
    if (!alive) return;
    if (unanswered > PATIENCE) reel.report(model.get("_trouble"));
    unanswered = 0;
  };
  model.on("msg:custom", hear);
  const timer = setInterval(beat, HEARTBEAT);
  return () => {
    clearInterval(timer);
    model.off("msg:custom", hear);
  };
}

/**
 * The source of the run that the widget shows now. core/sources.js says what a source is.
 * @param {any} model
 */
export function kernelSource(model) {
  const { run, serial } = model.get("_playing");
  /** @type {Record<string, number>} How many answers on each topic have been passed on. */
  const heard = {};

  /** @param {string} topic "frames", or a projection's name. @param {Listener} listener */
  const listen = (topic, listener) => {
    const next = () => model.get(`_${topic}${heard[topic]}`);
    const hear = () => {
      // An entry with another serial number is left from an earlier run.
      for (heard[topic] ??= 0; next()?.serial === serial; heard[topic]++) listener.receive(next());
      listener.report(model.get("_trouble"));
    };
    model.on("change:_sent", hear);
    hear();
    return () => model.off("change:_sent", hear);
  };

  /** @param {Listener & { complete: boolean }} reel */
  const follow = (reel) => {
    const stopListening = listen("frames", reel);
    const stopTraining = run.watched ? null : keepTraining(model, reel);
    return () => {
      stopListening();
      stopTraining?.();
    };
  };

  /** @param {string} projection @param {Listener} track */
  const followMaps = (projection, track) => {
    track.receive({ arms: [], complete: false }); // The PCA is shown until the kernel has time.
    return listen(projection, track);
  };
  return { sheet: model.get("_sheet"), follow, followMaps };
}

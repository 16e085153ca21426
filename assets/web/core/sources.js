// Where a run's frames come from.
//
// A source is {sheet, follow, followMaps}. `sheet` is the address of the points' images, if there are any.
// `follow(reel)` calls `reel.receive` with frames as they come and `reel.report` with any trouble,
// and returns a function that stops it. `followMaps(method, track)` does the same for the
// t-SNE or UMAP of those frames (see live/maps.js), and `followProbe(name, track)` for a probe's
// results, if `hasProbe(name)` (see live/probes.js).

import { poll } from "./network.js";

export const sheetOf = (api, run) => `${api}/runs/${run.id}/thumbnails.png`;

export function serverSource(api, run, viewer) {
  const follow = (reel) =>
    poll({
      address: () => `${api}/runs/${run.id}/frames?start=${reel.frames.length}&viewer=${viewer}`,
      trouble: (text) => reel.report(text),
      receive: (answer) => reel.receive(answer),
      pause: () => (reel.complete ? 500 : 0),
    });
  const followMaps = (method, track) =>
    poll({
      address: () => `${api}/runs/${run.id}/maps?${new URLSearchParams({ method, starts: JSON.stringify(track.starts), viewer })}`,
      trouble: (text) => track.report(text),
      receive: (answer) => track.receive(answer),
      pause: () => track.pause,
    });
  const followProbe = (name, track) =>
    poll({
      address: () => `${api}/runs/${run.id}/probes/${name}?${new URLSearchParams({ serials: JSON.stringify(track.serials), viewer })}`,
      trouble: (text) => track.report(text),
      receive: (answer) => track.receive(answer),
      pause: () => 150,
    });
  return { sheet: sheetOf(api, run), follow, followMaps, followProbe, hasProbe: () => !run.watched };
}

// A bundle has all the log σ along x, then all along y, then the correlations.
function covariances(shapes) {
  const count = shapes.length / 3;
  const covariance = new Float32Array(shapes.length);
  for (let i = 0; i < count; i++) {
    const [across, up] = [Math.exp(shapes[i]), Math.exp(shapes[count + i])];
    covariance[3 * i] = across * across;
    covariance[3 * i + 1] = across * up * shapes[2 * count + i];
    covariance[3 * i + 2] = up * up;
  }
  return covariance;
}

// For one arm's frames, in order. gdvm/views/replay.py packs them.
function unpacker() {
  const before = {};
  const asFloats = (values) => new Float32Array(values);
  const readers = { xy: asFloats, span: asFloats, spanFactors: asFloats, covariance: covariances, predicted: Array.from, confidence: Array.from, sigma: Array.from };
  return (packed) => {
    const arm = { ...packed };
    for (const [part, read] of Object.entries(readers)) {
      const { unit, steps } = packed[part] ?? {};
      if (!steps) continue;
      const values = (before[part] ??= new Float64Array(steps.length));
      for (let i = 0; i < steps.length; i++) values[i] += steps[i] * unit;
      arm[part] = read(values);
    }
    return arm;
  };
}

// `probes` has a function for each probe's name, which fetches the answer that a server would give.
export function bundleSource({ run, frames, statuses, sheet, maps, probes = {} }) {
  const follow = (reel) => {
    const unpackers = run.arms.map(unpacker);
    const unpacked = frames.map((frame) => ({ ...frame, arms: frame.arms.map((arm, k) => arm && unpackers[k](arm)) }));
    reel.receive({ frames: unpacked, statuses, complete: true });
    return () => {};
  };
  const followMaps = (method, track) => {
    const unpacked = (packed, unpack) => packed.map((map) => map && unpack(map));
    track.receive({ arms: (maps?.[method] ?? []).map((packed) => unpacked(packed, unpacker())), complete: true });
    return () => {};
  };
  const followProbe = (name, track) => {
    probes[name]?.().then((answer) => track.receive(answer));
    return () => {};
  };
  return { sheet, follow, followMaps, followProbe, hasProbe: (name) => name in probes };
}

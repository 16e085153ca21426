import assert from "node:assert/strict";
import { test } from "node:test";
import { Maps } from "../../assets/web/live/maps.js";
import { blend, Crossfade } from "../../assets/web/live/scenes.js";

const MAP = { xy: new Float32Array([0, 1]), reach: [1, 1] };
const FRAMES = Array.from({ length: 6 }, () => ({ arms: [{}, {}] }));

function following(method, count) {
  const run = { arms: [{ latentDim: 2 }, { latentDim: 8 }] };
  const nothing = () => {};
  const maps = new Maps(run, () => nothing, nothing);
  maps.choose(method);
  maps.track.receive({ arms: [[], Array(count).fill(MAP)], complete: false });
  return maps;
}

const scene = (method, half, x) => {
  const xy = new Float32Array([x, 0]);
  return { method, view: { half }, xy, centres: xy };
};

test("the playhead waits at the last mapped frame, but not for ever", () => {
  const maps = following("tsne", 3);
  assert.equal(maps.limit(FRAMES, 0.5, 0), 2);
  assert.equal(maps.limit(FRAMES, 2, 1000), 2);
  assert.equal(maps.limit(FRAMES, 2, 60000), Infinity);
});

test("a playhead that is past the maps is not pulled back", () => {
  assert.equal(following("tsne", 3).limit(FRAMES, 4, 0), Infinity);
});

test("the playhead does not wait for UMAP to compile, nor for a worker that failed", () => {
  assert.equal(following("umap", 0).limit(FRAMES, 0, 0), Infinity);
  const maps = following("tsne", 0);
  assert.equal(maps.limit(FRAMES, 0, 0), 0);
  maps.track.report("It stopped.");
  assert.equal(maps.limit(FRAMES, 0, 0), Infinity);
});

test("from a map to a PCA, a point moves straight across the screen", () => {
  const half = blend(scene("tsne", 1, 1), scene("pca", 10, -5), 0.5);
  assert.equal(half.xy[0] / half.view.half, 0.25);
});

test("a switch of projection starts from the picture on screen, and ends on the new one", () => {
  const [crossfade, wanted] = [new Crossfade(), scene("tsne", 1, 1)];
  const scatter = { scene: scene("pca", 10, -5), zoomed: null };
  scatter.scene = crossfade.ease(scatter, wanted, 0, true);
  assert.ok(Math.abs(scatter.scene.xy[0] + 0.5) < 0.01);
  assert.equal(crossfade.ease(scatter, wanted, crossfade.until, true), wanted);
});

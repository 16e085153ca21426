import assert from "node:assert/strict";
import { test } from "node:test";
import { positionsFor, thinned } from "../../assets/web/slides/pacing.js";

test("an animation runs from the first frame to the last, at 80 ms a picture", () => {
  assert.deepEqual(positionsFor(2, 0.32), [0, 0.5, 1, 1.5, 2]);
  assert.deepEqual(positionsFor(0, 0), [0]);
});

test("a long animation has 200 pictures, and still ends on the last frame", () => {
  const positions = positionsFor(33, 60);
  assert.deepEqual([positions.length, positions[0], positions.at(-1)], [200, 0, 33]);
});

test("pictures over a budget are thinned evenly, and the last always stays", () => {
  const pictures = Array.from({ length: 9 }, (_, number) => ({ number, size: 10 }));
  const kept = (bytes) => thinned(pictures, bytes).map(({ number }) => number);
  assert.equal(kept(90).length, 9);
  assert.deepEqual(kept(55), [0, 2, 4, 6, 8]);
  assert.deepEqual(kept(1), [8]);
});

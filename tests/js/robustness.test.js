import assert from "node:assert/strict";
import { test } from "node:test";
import { inPlane } from "../../assets/web/live/class_plane.js";
import { movesAt, nearestStop } from "../../assets/web/live/robustness.js";

test("a link's strength goes to the nearest one that was measured", () => {
  const stops = [-1, 0.045, 7].map((strength) => nearestStop([0, 0.01, 0.05, 0.3], strength));
  assert.deepEqual(stops, [0, 2, 3]);
});

test("between two strengths, points glide from one's moves to the other's, each in its unit", () => {
  const arrays = { moves_0: Float32Array.of(4, 0), moves_1: Float32Array.of(1, -2) };
  const probed = { arrays, record: { units: [{ moves: 0.5 }, { moves: 10 }] } };
  assert.deepEqual([...movesAt(probed, "moves", 1)], [10, -20]);
  assert.deepEqual([...movesAt(probed, "moves", 0.25)], [4, -5]);
});

test("vectors of the span get their coordinates along a plane's axes", () => {
  const axes = [
    [0, 0, 1],
    [-1, 0, 0],
  ];
  assert.deepEqual([...inPlane(Float32Array.of(1, 2, 3, 4, 5, 6), axes)], [3, -1, 6, -4]);
});

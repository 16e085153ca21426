import assert from "node:assert/strict";
import { test } from "node:test";
import { position } from "../../assets/web/landscape/track.js";

test("a β lies on the track where the slider's thumb would be", () => {
  const stops = [0, 0.1, 1, 100, 200];
  const places = [0, 0.05, 0.1, 1, 10, 200, 5000].map((beta) => position(beta, stops));
  assert.deepEqual(places, [0, 0.125, 0.25, 0.5, 0.625, 1, 1]);
});

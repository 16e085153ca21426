import assert from "node:assert/strict";
import { test } from "node:test";
import { SCALES } from "../../assets/web/live/scales.js";

test("a positive scale starts at zero and ends on a round number above every value", () => {
  assert.deepEqual(SCALES.positive.range([0.2, 2.4], 0.5), [0, 3]);
  assert.deepEqual(SCALES.positive.range([], 0.5), [0, 0.5]);
});

test("a share is labelled in percent", () => {
  assert.equal(SCALES.share.spell(0.25), "25%");
});

test("the silhouette's axis grows only for values beyond it", () => {
  assert.deepEqual(SCALES.silhouette.range([0.1, 0.5], 0), [-0.2, 0.6]);
  assert.deepEqual(SCALES.silhouette.range([-0.4, 0.7], 0), [-0.4, 1]);
});

test("a log scale spans whole decades, and has a place for zero", () => {
  assert.deepEqual(SCALES.log.range([0, 250], 0), [-3, 3]);
  assert.equal(SCALES.log.warp(0), -3);
  assert.deepEqual([2, 1.5].map(SCALES.log.spell), ["100", ""]);
});

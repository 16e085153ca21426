import assert from "node:assert/strict";
import { test } from "node:test";
import { place } from "../../assets/web/core/landings.js";
import { tintBy } from "../../assets/web/core/tints.js";
import { answerInWords, note } from "../../assets/web/live/answers.js";
import { heightOf } from "../../assets/web/live/diagram.js";
import { Question } from "../../assets/web/live/question.js";

const samples = {
  order: [0, 1, 2],
  grey: "#888888",
  confidenceName: "confidence",
  isScored: () => true,
  isRight: (i, predicted) => predicted[i] === i,
};

test("in a plane an input lies at its own place, and on a map within its neighbours' cluster", () => {
  const landing = { xy: [7, 8], neighbours: [0, 1, 2, 3, 4] };
  const xy = new Float32Array([100, 0, 0, 0, 2, 0, 3, 0, 101, 0]);
  assert.deepEqual(place(landing, { kind: "plane", xy }), [7, 8]);
  assert.deepEqual(place(landing, { kind: "map", xy }), [2.5, 0]);
});

test("wrong points are counted and painted last", () => {
  const tint = tintBy("error", { predicted: [2, 1, 2] }, samples);
  assert.deepEqual(tint.legend, ["2 right", "1 wrong"]);
  assert.deepEqual(tint.order, [1, 2, 0]);
});

test("points that are not scored count as neither right nor wrong", () => {
  const zeroShot = { ...samples, isScored: (i) => i > 0 };
  const tint = tintBy("error", { predicted: [2, 0, 2] }, zeroShot);
  assert.deepEqual(tint.legend, ["1 right", "1 wrong"]);
  assert.deepEqual(tint.groupOf, [0, 1, 0]);
});

test("the answer for one input is never shown for the next", async (t) => {
  const replies = [];
  const reply = (label) => replies.shift()({ json: async () => ({ label }) });
  const settle = () => new Promise(setImmediate);
  t.mock.method(globalThis, "fetch", () => new Promise((resolve) => replies.push(resolve)));
  const question = new Question(() => {});
  question.put("run", "?example=1", "example 1");
  reply("one");
  await settle();
  assert.equal(question.answer.label, "one");
  question.put("run", "?example=2", "example 2");
  assert.equal(question.answer, null);
  question.put("run", "?example=3", "example 3");
  reply("two");
  await settle();
  assert.equal(question.answer, null);
  reply("three");
  await settle();
  assert.equal(question.answer.label, "three");
});

test("confidence has a fixed scale from 1 down to 0.4", () => {
  assert.deepEqual(tintBy("confidence", { confidence: [20, 14, 2] }, samples).groupOf, [0, 3, 6]);
});

test("σ is scaled to its range, but equal values do not get a pattern", () => {
  const spread = tintBy("sigma", { confidence: [], sigma: [-23, 0, -23] }, samples);
  assert.deepEqual(spread.groupOf, [0, 6, 0]);
  assert.deepEqual(spread.legend, ["σ 0.1", "1"]);
  assert.deepEqual(tintBy("sigma", { sigma: [0, 0, 0] }, samples).groupOf, [3, 3, 3]);
  assert.match(tintBy("sigma", { confidence: [20, 20, 20] }, samples).legend[1], /no σ/);
});

test("an answer names its likely classes, as probabilities or as cosines", () => {
  const ranked = Object.entries({ cat: 0.9, dog: 0.099, eel: 0.001 });
  const landing = { label: "cat", ranked, sigma: 0.254 };
  assert.equal(answerInWords(landing, "multiclass"), "cat (90%), dog (10%) · σ 0.25");
  assert.equal(note(landing, "zeroshot"), "cat (cos 0.9)");
  assert.equal(note({ ...landing, label: "cat, dog" }, "multilabel"), "cat, dog");
});

test("the diagram's bottleneck grows at every doubling up to 128", () => {
  for (let units = 1; units < 128; units *= 2) assert.ok(heightOf(2 * units) > heightOf(units));
});

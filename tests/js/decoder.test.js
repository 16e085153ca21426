import assert from "node:assert/strict";
import { test } from "node:test";
import { decode, liftThrough } from "../../assets/web/live/decoder_network.js";
import { extent, placesOf } from "../../assets/web/live/information_plane.js";

const rounded = (values) => Array.from(values, (value) => Math.round(1e3 * value) / 1e3 + 0);

test("the decoder applies units, rectifies its hidden layers and ends in a sigmoid", () => {
  const layers = {
    ...{ weight0: [1, -1], unit0: [0.5], bias0: [0, 0] }, // z = 4 gives 2 and 0.
    ...{ weight1: [1, 7], unit1: [1, 1], bias1: [-1] }, // Then 1.
    ...{ weight2: [2, 0], unit2: [Math.log(3) / 2], bias2: [0, 0] },
  };
  const entries = Object.entries(layers).map(([name, values]) => [name, Float32Array.from(values)]);
  assert.deepEqual(rounded(decode(Object.fromEntries(entries), [4])), [0.75, 0.5]);
});

test("a place is lifted to the plane through three means, which misses the origin", () => {
  const inPlane = (x, y) => [0.6 * x, 0.8 * x, y, 5];
  const places = [
    [-1, 0],
    [2, 0],
    [0, 3],
  ];
  const means = places.map(([x, y]) => inPlane(x, y));
  assert.deepEqual(rounded(liftThrough(places, means)(10, -4)), [6, 8, -4, 5]);
});

test("means that coincide are lifted to that one z", () => {
  const lift = liftThrough(Array(3).fill([1, 1]), Array(3).fill([2, 3, 4]));
  assert.deepEqual(rounded(lift(9, -9)), [2, 3, 4]);
});

test("an arm without noise has an infinite rate, which does not stretch the axis", () => {
  const arms = [{ metrics: { distortion: 1 } }, { metrics: { rate: 7, distortion: 0.5 } }];
  const reel = { frames: [{ arms }] };
  const places = [0, 1].map((k) => placesOf(reel, k, 0));
  assert.equal(places[0][0].rate, Infinity);
  assert.equal(extent({ entropy: 2.3, curve: null }, places).rate, 8);
});

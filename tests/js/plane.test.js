import assert from "node:assert/strict";
import { test } from "node:test";
import { overlap } from "../../assets/web/core/histograms.js";
import { stripes } from "../../assets/web/core/input_plane.js";
import { placeNames } from "../../assets/web/core/name_places.js";
import { confusionCounts, mostConfused, planeThrough } from "../../assets/web/live/class_plane.js";

const OFFER = { classes: [0, 1, 2, 3], withEllipse: [0] };
const LABELS = [0, 1, 2, 3];

/** One point for each class, in a span of three dimensions. */
const planeOf = (rows, more) =>
  planeThrough([0, 1, 2], { span: Float32Array.from(rows.flat()), ...more }, OFFER, LABELS);
const rounded = (values) => Array.from(values, (value) => Math.round(1e4 * value) / 1e4 + 0);

// A right triangle with the sides 3, 4 and 5, in the plane x = 7.
const TRIANGLE = [
  [7, 0, 0],
  [7, 0, 3],
  [7, -4, 0],
  [1, 1, 1],
];

test("the means keep their distances, left, right and top, and other classes are left out", () => {
  assert.deepEqual(rounded(planeOf(TRIANGLE).xy), [0, 0, 3, 0, 0, 4, Number.NaN, Number.NaN]);
});

test("turning or mirroring the latent space leaves the picture as it is", () => {
  for (let angle = 0; angle < 7; angle += 0.5) {
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const moved = TRIANGLE.map(([x, y, z]) => [cos * x - sin * y, sin * x + cos * y, -z]);
    assert.deepEqual(rounded(planeOf(moved).xy), rounded(planeOf(TRIANGLE).xy));
  }
});

test("the regions are the head's on the plane through the means, not through the origin", () => {
  const { head } = planeOf(TRIANGLE, { spanHead: Float32Array.of(1, 10, 100, 0.5) });
  assert.deepEqual(rounded(head), [100, -10, 7.5]);
});

test("an ellipse is the Gaussian's shadow on the plane", () => {
  // L·Lᵀ has the variances 4 and 10 along y and z, and the covariance 2 between them.
  const { covariance } = planeOf(TRIANGLE, { spanFactors: Float32Array.of(5, 0, 2, 0, 1, 3) });
  assert.deepEqual(rounded(covariance.subarray(0, 4)), [10, -2, 4, Number.NaN]);
});

test("means that coincide or lie on a line still get two orthonormal axes", () => {
  for (const [steps, expected] of [
    [[0, 0, 0, 0], 0],
    [[0, 1, 2, 3], 1],
    [[1, 1, 2, 3], 1],
  ]) {
    const { axes, meansSpan } = planeOf(steps.map((step) => [step, 2 * step, 0]));
    const products = axes.flatMap((a) => axes.map((b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2]));
    assert.deepEqual([meansSpan, rounded(products)], [expected, [1, 0, 0, 1]]);
  }
});

test("the most confused classes are counted over all arms, either way round", () => {
  const classes = [2, 4, 6, 8];
  const counts = confusionCounts(classes, classes, [
    [2, 8, 6, 4],
    [0, 4, 8, 8],
  ]);
  assert.deepEqual(mostConfused(classes, counts), [4, 6, 8]);
});

test("the overlap is the share that two histograms have in common", () => {
  assert.equal(overlap([700, 300, 0], [0, 100, 900]), 0.1);
});

test("the input plane's cells are joined along each row, from the bottom", () => {
  const boxes = stripes([0, 1, 1, 1], { centre: [10, 20], half: 1 });
  assert.deepEqual(boxes.get(0), [[9, 20, 1, 1]]);
  assert.deepEqual(boxes.get(1), [
    [10, 20, 1, 1],
    [9, 21, 2, 1],
  ]);
});

for (const [classes, count, leastNamed] of [
  [14, 14, 14],
  [10, 1000, 10],
  [100, 1000, 5],
]) {
  test(`no name covers a point or another name, with ${count} points of ${classes} classes`, () => {
    const spiral = (n, step) => [Math.cos, Math.sin].map((f) => step * n ** 0.5 * f(2.4 * n));
    const homes = Array.from({ length: classes }, (_, k) => spiral(k, 90 / classes ** 0.5));
    const points = Array.from({ length: count }, (_, i) =>
      spiral(Math.floor(i / classes), 1.5).map((offset, a) => 150 + homes[i % classes][a] + offset),
    );
    const names = homes.map(([x, y], key) => ({
      key,
      home: [150 + x, 150 + y],
      width: 40,
      height: 15,
    }));
    const pixels = Float32Array.from(points.flat());
    const boxes = placeNames(names, { pixels, width: 300, height: 300, reserved: [] }, new Map());
    const placed = boxes.filter(Boolean);
    assert.ok(placed.length >= leastNamed);
    for (const box of placed) {
      const isApart = ({ left, top }) =>
        Math.abs(left - box.left) >= 40 || Math.abs(top - box.top) >= 15;
      const isInside = ([x, y]) =>
        Math.abs(x - box.left - 20) < 22 && Math.abs(y - box.top - 7.5) < 9.5;
      assert.ok(!points.some(isInside));
      assert.ok(placed.every((other) => other === box || isApart(other)));
    }
  });
}

test("a name slides out of a point's way, and does not jump to the other side", () => {
  const [names, offsets] = [[{ key: "7", home: [200, 150], width: 18, height: 18 }], new Map()];
  const placeBeside = (...point) => {
    const pixels = Float32Array.of(200, 150, ...point);
    return placeNames(names, { pixels, width: 300, height: 300, reserved: [] }, offsets)[0];
  };
  const first = placeBeside();
  const second = placeBeside(first.left, first.top);
  const moved = Math.hypot(second.left - first.left, second.top - first.top);
  assert.ok(moved > 0 && moved < 8);
  assert.deepEqual(placeBeside(), second);
});

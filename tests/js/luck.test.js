import assert from "node:assert/strict";
import { test } from "node:test";
import { Ahead } from "../../assets/web/live/ahead.js";
import { bandsUpTo, outline } from "../../assets/web/live/bands.js";
import { progressText } from "../../assets/web/live/luck.js";

const BAND = [
  [1, 2],
  [3, 5],
  [4, 9],
];

test("a band ends at the playhead, and an arm without the metric has none", () => {
  assert.deepEqual(bandsUpTo([{}, { kl: BAND }], "kl", 1), [[], BAND.slice(0, 2)]);
  assert.deepEqual(bandsUpTo(null, "kl", 1), []);
});

test("a band's outline goes out along its top and back along its bottom", () => {
  assert.deepEqual(outline(BAND).flat(), [0, 2, 1, 5, 2, 9, 2, 4, 1, 3, 0, 1]);
});

test("the progress says whether the seeds train or wait", () => {
  const answer = { seeds: 2, total: 5, share: 0.378, waiting: false, ended: false };
  assert.equal(progressText(answer), "Training four more seeds: 37%. 2 of 5 seeds are in.");
  assert.match(progressText({ ...answer, waiting: true }), /wait until more urgent work/);
});

test("training ahead is renewed only while the view is watched and arms are left", async (t) => {
  t.mock.timers.enable({ apis: ["setInterval"] });
  const answers = [{ more: true }, { more: true }, { more: false }, { error: "No." }];
  const fetch = t.mock.method(globalThis, "fetch", async () => ({ json: () => answers.shift() }));
  const lab = { run: { id: "a" }, settings: {}, viewer: "v", form: "lab", ahead: true };
  let watched = null;
  const ahead = new Ahead("/api", () => watched);
  const requestsAfter = async (data, beats) => {
    watched = data;
    ahead.follow();
    for (let beat = 0; beat <= beats; beat++) {
      if (beat) t.mock.timers.tick(2000);
      await new Promise(setImmediate);
    }
    return fetch.mock.callCount();
  };
  assert.equal(await requestsAfter({ ...lab, ahead: false }, 2), 0);
  assert.equal(await requestsAfter(lab, 0), 1);
  assert.equal(await requestsAfter(null, 3), 1);
  assert.equal(await requestsAfter(lab, 5), 3);
  assert.equal(await requestsAfter({ ...lab, run: { id: "b" } }, 5), 4);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { atDimension, settle } from "../../assets/web/site/places.js";
import { sentences } from "../../assets/web/site/results.js";

const slider = (name, ...values) => ({ name, slider: true, options: values.map((v) => [v, v]) });
const OFFER = {
  controls: [slider("beta", "0", "0.3", "3"), slider("n_train", "100", "1000")],
  choices: [
    ["0.3", "1000"],
    ["0", "1000"],
    ["3", "1000"],
    ["0.3", "100"],
  ].map(([beta, n_train]) => ({ place: { beta, n_train } })),
};

test("a link with no settings opens the first choice, and names none", () => {
  const { choice, moved, missed } = settle(OFFER, {});
  assert.deepEqual([choice, moved, missed], [OFFER.choices[0], {}, []]);
});

test("β offers only what was recorded with the other settings", () => {
  const { choice, open, missed } = settle(OFFER, { beta: "3", n_train: "100" });
  assert.deepEqual(choice.place, { beta: "0.3", n_train: "100" });
  assert.deepEqual(open, { beta: ["0.3"], n_train: ["100", "1000"] });
  assert.deepEqual(missed, [OFFER.controls[0]]);
});

test("a value between stops takes the nearest, and nonsense the usual one", () => {
  const found = (beta) => settle(OFFER, { beta });
  assert.deepEqual(found("2").moved, { beta: "3" });
  assert.deepEqual([found("3.0").moved, found("3.0").missed], [{ beta: "3" }, []]);
  assert.deepEqual([found("many").moved, found("many").missed.length], [{}, 1]);
});

test("the dimension carries a chosen β along, unless the step says otherwise", () => {
  const places = [
    ["2", "0.3"],
    ["2", "1"],
    ["64", "9.6"],
    ["64", "0.96"],
    ["64", "32"],
  ];
  const choices = places.map(([latent_dim, beta]) => ({ place: { latent_dim, beta } }));
  const betaAt64 = (wanted, movesBeta) => {
    const betas = slider("beta", "0.3", "0.96", "1", "9.6", "32");
    const offer = { controls: [betas, { ...slider("latent_dim", "2", "64"), movesBeta }], choices };
    return settle(offer, atDimension(offer, wanted, "64")).choice.place.beta;
  };
  assert.equal(betaAt64({}, true), "9.6");
  assert.equal(betaAt64({ beta: "1" }, true), "32");
  assert.equal(betaAt64({ beta: "1" }, false), "0.96");
});

test("a mean over runs covers the one run tried, or else says that it covers all", () => {
  const choices = [1, 2, 6].map((beta) => ({
    run: {},
    alone: [`mean ${beta}`, `β ${beta}`],
    amongAll: ["mean 3", `β ${beta}`],
  }));
  const said = (...tried) =>
    sentences(
      { choices },
      tried.map((index) => choices[index]),
    );
  assert.deepEqual(said(2), ["mean 6", "β 6"]);
  assert.match(said(1, 2)[0], /cover all 3 recordings.*mean 3$/);
  assert.equal(said(1, 2)[1], "β 6");
  assert.deepEqual(said(0, 1, 2), ["mean 3", "β 6"]);
});

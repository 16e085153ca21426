import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Answers } from "../../assets/web/site/answers.js";
import { atDimension, settle } from "../../assets/web/site/places.js";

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

function storage(entries = {}) {
  const getItem = (key) => entries[key] ?? null;
  return () => ({ getItem, setItem: (key, text) => Object.assign(entries, { [key]: text }) });
}
const opened = (store, path = "/a/") => {
  const answers = new Answers(store, path);
  answers.edit();
  return answers;
};
const WORDS = { key: "q", options: [] };

test("two frames of one course add to each other's answers, and another course has none", () => {
  const store = storage();
  const [one, other] = [opened(store), opened(store, "/a/index.html")];
  one.setAnswer("lesson", "q", "first");
  other.setAnswer("lesson", "r", "second");
  assert.deepEqual(opened(store).work("lesson").answers, { q: "first", r: "second" });
  assert.equal(opened(store, "/b/").answer("lesson", WORDS), "");
});

test("answers in format 1 still open", () => {
  const text = readFileSync(new URL("../samples/site-answers-1.json", import.meta.url), "utf8");
  const answers = opened(storage({ "gdvm-course /a/": text }));
  assert.deepEqual([answers.problem, answers.sheet.name], ["", "007"]);
  assert.equal(
    answers.answer("5d1c0e0f6a3b2c41", { ...WORDS, key: "a1b2c3d4e5f60718" }),
    "It rose.",
  );
  assert.ok(answers.step("5d1c0e0f6a3b2c41", "0f1e2d3c4b5a6978").explained);
});

test("a newer format is left as it is, and damaged answers are set aside", () => {
  const entries = { "gdvm-course /a/": '{"format":2}', "gdvm-course /b/": '{"format":1,"id' };
  const [newer, damaged] = [opened(storage(entries)), opened(storage(entries), "/b/")];
  newer.setAnswer("lesson", "q", "kept in memory");
  assert.equal(entries["gdvm-course /a/"], '{"format":2}');
  assert.equal(newer.answer("lesson", WORDS), "kept in memory");
  assert.match(newer.problem, /newer version/);
  assert.equal(entries["gdvm-course /b/ damaged"], '{"format":1,"id');
  assert.match(damaged.problem, /set aside/);
});

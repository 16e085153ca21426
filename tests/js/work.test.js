import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Draft } from "../../assets/web/work/draft.js";
import { BrowserStore, ServerStore } from "../../assets/web/work/stores.js";
import { Worksheet } from "../../assets/web/work/worksheet.js";

const sample = (name) => readFileSync(new URL(`../samples/${name}`, import.meta.url), "utf8");

function storage(items = {}) {
  const getItem = (key) => items[key] ?? null;
  return () => ({ getItem, setItem: (key, text) => Object.assign(items, { [key]: text }) });
}
const opened = (browser, { site = "a", path = "/a/", firstKeys = {} } = {}) =>
  Worksheet.open(new BrowserStore(browser, site, path, firstKeys));

const WHERE = { lesson: "mine", step: "One", number: 1 };
const WHY = { ...WHERE, question: "why", words: "Why?", options: [], seed: null };
const WHICH = { ...WHY, question: "which", words: "Which?", options: ["A", "B"] };

function write(draft, text) {
  draft.type(text);
  draft.save();
}
const texts = (sheet, asked = WHY) => sheet.answers(asked).map(({ answer }) => answer);

test("work follows the site to a new path, and another site has none", async () => {
  const browser = storage();
  const [one, other] = [await opened(browser), await opened(browser)];
  write(new Draft(one, WHY), "first");
  other.choose(WHICH, "B");
  const moved = await opened(browser, { path: "/revision-2/" });
  assert.deepEqual([moved.answer(WHY), moved.answer(WHICH), moved.id], ["first", "B", one.id]);
  assert.equal((await opened(browser, { site: "b", path: "/b/" })).answer(WHY), "");
  assert.equal((await opened(browser, { site: "built anew" })).answer(WHY), "first");
});

test("an answer comes back after another tab has saved at the same moment", async () => {
  const items = {};
  const one = await opened(storage(items));
  const stale = { ...items };
  const other = await opened(storage(stale));
  write(new Draft(one, WHY), "first");
  other.choose(WHICH, "B");
  Object.assign(items, stale);
  await one.refresh();
  const later = await opened(storage(items));
  assert.deepEqual([later.answer(WHY), later.answer(WHICH)], ["first", "B"]);
});

test("under any order of typing and reloading in two tabs, no text is lost unseen", async () => {
  for (let seed = 1; seed <= 20; seed++) {
    let state = seed;
    const below = (count) => {
      state = (state * 48271) % 2147483647;
      return state % count;
    };
    const browser = storage();
    const drafts = [new Draft(await opened(browser), WHY), new Draft(await opened(browser), WHY)];
    const expected = new Set();
    for (let turn = 0; turn < 30; turn++) {
      const [which, action] = [below(2), below(5)];
      if (action === 0) drafts[which] = new Draft(await opened(browser), WHY);
      else if (action === 1) await drafts[which].sheet.refresh();
      else if (action === 2) drafts[which].catchUp();
      else {
        expected.delete(drafts[which].text);
        expected.add(`text ${turn}`);
        write(drafts[which], `text ${turn}`);
      }
    }
    assert.deepEqual(new Set(texts(await opened(browser))), expected);
  }
});

test("ten minutes of typing keep every letter, and add under 100 KB", async (context) => {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const sheet = await opened(storage());
  const draft = new Draft(sheet, WHY);
  for (let letters = 1; letters <= 2400; letters++) {
    draft.type("x".repeat(letters));
    context.mock.timers.tick(250);
  }
  context.mock.timers.tick(30_000);
  assert.deepEqual(texts(sheet), ["x".repeat(2400)]);
  assert.ok(JSON.stringify(sheet.entries).length < 100_000);
});

test("a guess can be changed until it is shown, and erasing spares a revealed vote", async () => {
  const sheet = await opened(storage());
  sheet.choose(WHICH, "A");
  sheet.choose(WHICH, "B");
  sheet.show(WHICH, "A");
  sheet.choose(WHICH, "A");
  assert.deepEqual(texts(sheet, WHICH), ["B"]);
  sheet.erase("mine");
  assert.deepEqual([sheet.answer(WHICH), sheet.lessons], ["", []]);
  sheet.choose(WHICH, "B");
  const [{ id }] = sheet.answers(WHICH);
  sheet.add({ kind: "shown", lesson: "mine", answer: id, right: "A", vote: true });
  sheet.erase("mine");
  sheet.choose(WHICH, "A");
  assert.equal(sheet.answer(WHICH), "B");
});

test("a choice of an option that has changed is no choice of the new one", async () => {
  const sheet = await opened(storage());
  sheet.choose(WHICH, "B");
  const edited = { ...WHICH, options: ["A", "C"] };
  const [earlier] = sheet.earlierAnswers("mine", [edited]);
  assert.deepEqual([sheet.answer(edited), earlier.answer, earlier.options], ["", "B", ["A", "B"]]);
  assert.match(sheet.sinceEdited(edited), /You chose “B”/);
  assert.match(sheet.sinceEdited({ ...WHICH, words: "Which not?" }), /this read: “Which\?”/);
  assert.equal(sheet.sinceEdited(WHICH), "");
});

test("a run keeps what was measured of it, and showing it again logs no values", async () => {
  const sheet = await opened(storage());
  const run = (beta, values) =>
    sheet.addRun({ ...WHERE, settings: { beta }, values, results: {}, run: "", link: "" });
  run(1, { tsne: 0.5, umap: 0.75 });
  run(2, { tsne: 0.25 });
  run(1, { tsne: 0.5 });
  run(1, { tsne: 0.5 });
  const values = sheet.runs("mine", "One").map((each) => each.values);
  assert.deepEqual(values, [{ tsne: 0.25 }, { tsne: 0.5, umap: 0.75 }]);
  assert.deepEqual(
    sheet
      .all("run")
      .slice(2)
      .map((entry) => entry.values),
    [{}],
  );
});

test("a student goes on from a hand-in, with its id, and keeps this device's work", async () => {
  const sheet = await opened(storage());
  sheet.choose(WHICH, "B");
  assert.equal(await sheet.goOnFrom(sample("hand-in-2.html")), "");
  assert.deepEqual([sheet.name, sheet.id], ["Zoë New", "bd3111d6b14f00fb"]);
  assert.deepEqual(sheet.lessons.toSorted(), ["lesson-1", "mine"]);
  assert.match(await sheet.goOnFrom("<p>An essay"), /not a hand-in/);
  for (const earlier of ["hand-in-0.html", "hand-in-1.html"]) {
    assert.match(await sheet.goOnFrom(sample(earlier)), /send your teacher both files/);
  }
  const whole = sample("hand-in-2.html");
  const cutShort = whole.slice(0, whole.indexOf("data-gdvm-record") + 99);
  assert.match(await sheet.goOnFrom(cutShort), /damaged/);
});

test("answers in formats 1 and 2 open whole, however often they are opened", async () => {
  const steps = { "0f1e2d3c4b5a6978": { step: "One", number: 1 } };
  const questions = { a1b2c3d4e5f60718: { asked: WHY, options: {} } };
  const firstKeys = { "5d1c0e0f6a3b2c41": { name: "mine", steps, questions } };
  const stored = [
    { "gdvm-course /a/": sample("site-answers-1.json") },
    { "gdvm-site a": sample("site-answers-2.json") },
  ];
  for (const items of stored) {
    await opened(storage(items), { firstKeys });
    const sheet = await opened(storage(items), { firstKeys, path: "/a/index.html" });
    assert.deepEqual([sheet.problem, sheet.name, sheet.id], ["", "007", "9f3c0a1b22d4e5f6"]);
    assert.deepEqual(texts(sheet), ["It rose."]);
    assert.ok(sheet.has("explained", "mine", "One"));
    assert.deepEqual(sheet.runs("mine", "One")[0].results, { "GDVM KL": 2.89 });
  }
});

test("a newer format is left as it is, and damaged answers are set aside", async () => {
  const items = { "gdvm-site a": '{"format":3}', "gdvm-site b": '{"format":2,"en' };
  const [newer, damaged] = [
    await opened(storage(items)),
    await opened(storage(items), { site: "b" }),
  ];
  newer.choose(WHICH, "A");
  assert.deepEqual([items["gdvm-site a"], newer.answer(WHICH)], ['{"format":3}', "A"]);
  assert.match(newer.problem, /newer version/);
  assert.equal(items["gdvm-site b damaged"], '{"format":2,"en');
  assert.match(damaged.problem, /set aside/);
});

test("a browser that blocks storage keeps the work in memory, and says so", async () => {
  const sheet = await opened(() => {
    throw new Error("blocked");
  });
  sheet.choose(WHICH, "A");
  assert.equal(sheet.answer(WHICH), "A");
  assert.match(sheet.problem, /does not let the page keep/);
});

test("a draft that the server refuses outlasts a reload, and is sent after joining again", async (context) => {
  const [browser, onServer] = [storage(), []];
  let hasJoined = true;
  context.mock.method(globalThis, "fetch", async (_, options) => {
    if (!hasJoined) return Response.json({ error: "The code has changed." });
    if (options?.body) onServer.push(...JSON.parse(options.body).entries);
    return Response.json({ entries: onServer, saved: true, problem: "", vote: null });
  });
  const open = () => Worksheet.open(new ServerStore("/api", browser, "student-1"));
  const before = await open();
  hasJoined = false;
  write(new Draft(before, WHY), "A draft");
  await before.refresh();
  assert.match(before.problem, /not saved yet. The code has changed/);
  hasJoined = true;
  assert.equal((await open()).answer(WHY), "A draft");
  await open();
  assert.equal(onServer.length, 1);
});

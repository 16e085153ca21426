import assert from "node:assert/strict";
import { test } from "node:test";
import { sizeFor, wrap } from "../../assets/web/core/typeset.js";

const squareLetters = (text, size) => text.length * size;

test("a text breaks between its parts, and between words only if a part is too long", () => {
  assert.deepEqual(wrap("a b · c d e", 7, 1, squareLetters), ["a b", "c d e"]);
  assert.deepEqual(wrap("one two three", 7, 1, squareLetters), ["one two", "three"]);
  assert.deepEqual(wrap("", 7, 1, squareLetters), []);
});

test("texts that take turns in a box get the size that the longest needs", () => {
  const box = { width: 100, height: 48, size: 30 };
  assert.equal(sizeFor(["abc"], box, squareLetters), 30);
  assert.equal(sizeFor(["abc", "abcd efgh"], box, squareLetters), 20);
  assert.equal(sizeFor(["abcdefghij"], box, squareLetters), 10);
});

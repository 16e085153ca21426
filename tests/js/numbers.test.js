import assert from "node:assert/strict";
import { test } from "node:test";
import { isWithin, readNumber } from "../../assets/web/lesson/numbers.js";

test("a number is read as it is typed anywhere", () => {
  const meant = {
    0.25: ["0.25", " 0,25 ", ",25", "25%", "25 %", "%25", "2.5E-1", "０．２５", "٠٫٢٥", "०.२५"],
    "-0.125": ["−0,125", "– 0.125", "-12,5%"],
    1500: ["1500", "1 500", "1'500", "1,500.0", "+1500."],
    1.5: ["1.500", "1,5", "1,5000"],
    0.007: ["0,7%"],
  };
  for (const [number, forms] of Object.entries(meant)) {
    for (const typed of forms) assert.equal(readNumber(typed, false).number, number, typed);
  }
});

test("where the question asks for a percentage, the sign may be left out", () => {
  for (const typed of ["85,3", "85.3 %"]) assert.equal(readNumber(typed, true).number, "85.3");
});

test("a comma before three digits is decimal where the language writes it so", () => {
  assert.equal(readNumber("2,303", false, true).number, "2.303");
});

test("what is not one number is refused, and never guessed", () => {
  for (const typed of ["", "-", "1,500", "1.500,5", "1 5", "1/2", "0x10", "1e999", "3 nats"]) {
    const { number, problem } = readNumber(typed, false);
    assert.ok(!number && problem, typed);
  }
});

test("the tolerance includes its ends", () => {
  const verdicts = ["0.3", "0.5", "0.501"].map((answer) => isWithin(answer, "0.4 ± 0.1"));
  assert.deepEqual(verdicts, [true, true, false]);
});

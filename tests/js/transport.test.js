import assert from "node:assert/strict";
import { test } from "node:test";
import { Transport } from "../../assets/web/live/transport.js";

// The playhead alone, without the buttons that need a page.
const playhead = () => Object.assign(Object.create(Transport.prototype), { position: 0, last: 9 });

test("a playhead that was sent to the end follows the frames that arrive later", () => {
  const transport = playhead();
  transport.pin();
  transport.keepUp(3);
  assert.equal(transport.position, 3);
  transport.keepUp(9);
  assert.equal(transport.position, 9);
});

for (const move of ["back", "step", "toggle"]) {
  test(`after ${move}, the playhead no longer follows new frames`, () => {
    const transport = playhead();
    transport.pin();
    transport.keepUp(3);
    transport[move]();
    transport.keepUp(9);
    assert.ok(transport.position <= 3);
  });
}

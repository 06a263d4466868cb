// Messages survive being cut into frames, and only unconfirmed frames are kept.
import { expect, test } from "vitest";
import { Frames } from "./frames";

test.each(["{}", "a".repeat(64 << 10), `a${"🌱".repeat(100_000)}`, "🌱".repeat(100_000)])(
  "message %# arrives whole, and no frame splits a character",
  (message) => {
    const receiver = new Frames();
    const frames = new Frames().add(message);
    const overTheWire = frames.map((frame) => new TextDecoder().decode(new TextEncoder().encode(frame)));
    expect(overTheWire.flatMap((frame) => receiver.receive(frame) ?? [])).toEqual([message]);
    expect(receiver.received).toBe(frames.length);
  },
);

test("what the server has confirmed is not sent again", () => {
  const frames = new Frames();
  for (const message of ["1", "2", "3"]) frames.add(message);
  frames.confirm(1);
  frames.confirm(2);
  expect([frames.unconfirmed, frames.added]).toEqual([[".3"], 3]);
});

// Forks under the sessions that they came from.

import { expect, test } from "vitest";
import { branches } from "./branches";

test("forks follow their origin, and a family is as new as its newest", () => {
  const made = [["a"], ["b"], ["a1", "a"], ["orphan", "gone"], ["a2", "a"], ["a11", "a1"]];
  const sessions = made.map(([session_id = "", from], created_at) => ({
    session_id,
    forked_from: from ?? null,
    created_at,
  }));
  const rows = branches(sessions.toReversed()).map(({ session, depth }) => `${depth} ${session.session_id}`);
  expect(rows).toEqual(["0 a", "1 a1", "2 a11", "1 a2", "0 orphan", "0 b"]);
});

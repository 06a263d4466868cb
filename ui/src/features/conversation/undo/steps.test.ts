// Which turn can be undone, and which redone.

import { expect, test } from "vitest";
import { turn } from "@/shared/state/samples";
import { nextSteps } from "./steps";

const ended = (turn_id: string, is_undone?: boolean, is_final = false) =>
  turn({
    turn_id,
    status: "completed",
    undo: is_undone === undefined ? null : { is_undone, is_final, files_only: null, notes: [] },
  });

test("undo and redo meet at the last turn that stands", () => {
  const turns = [ended("a", true), ended("b", false), ended("c"), ended("d", true), ended("e", true)];
  expect(nextSteps(turns)).toEqual({ undo: "b", redo: "d" });
  expect(nextSteps([ended("a", true)])).toEqual({ redo: "a" });
  expect(nextSteps([...turns, turn()])).toEqual({});
});

test("a turn with no checkpoint left offers no redo", () => {
  expect(nextSteps([ended("a", true, true)])).toEqual({});
  expect(nextSteps([ended("a", true, true), ended("b", true)])).toEqual({ redo: "b" });
});

// How turns that come in pieces become rows.
import { expect, test } from "vitest";
import { message, turn } from "@/shared/state/samples";
import { addPage, NO_HISTORY } from "./reducer";
import { rowShowing, rowsOf } from "./rows";

const steps = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, at) => message({ message_id: `m${from + at}`, role: "assistant" }));

const page = (from: number, to: number, next: string | null) => {
  const messages = [message({ message_id: "question", role: "user" }), ...steps(from, to)];
  return { items: [{ turn: turn({ turn_id: "t" }), messages, cells: [], artifacts: [] }], next };
};

const keys = (history: Parameters<typeof rowsOf>[0]) => rowsOf(history).map((row) => row.key);

test("a short turn is one row, which stays as the turn grows", () => {
  expect(keys(addPage(NO_HISTORY, page(1, 16, null)))).toEqual(["t"]);
  expect(keys(addPage(NO_HISTORY, page(1, 18, null)))).toEqual(["t", "m16", "m17"]);
});

test("an earlier piece adds rows above, and the question waits for it", () => {
  const end = addPage(NO_HISTORY, page(3, 5, "more"));
  expect(keys(end)).toEqual(["m3", "m4"]);
  expect(rowShowing(end, "t")).toBeUndefined();
  const whole = addPage(end, page(1, 3, null));
  expect(keys(whole)).toEqual(["t", "m1", "m2", "m3", "m4"]);
  expect([rowShowing(whole, "t"), rowShowing(whole, "m2")]).toEqual(["t", "m2"]);
});

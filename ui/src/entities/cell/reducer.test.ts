// Live output.
import { expect, test } from "vitest";
import { cell, event } from "@/shared/state/samples";
import { withLiveRun, reduceRuns } from "./reducer";

const start = event({ type: "notebook_cell_start", cell_id: "c", state_revision: 3, generation_id: "g" });
const print = (chunk: string) => event({ type: "notebook_cell_chunk", cell_id: "c", stream: "stdout", chunk });
const printed = (chunks: string[]) => {
  const [output] = [start, ...chunks.map(print)].reduce(reduceRuns, {}).c?.outputs ?? [];
  return output?.output_type === "stream" ? output.text : "";
};

test("a progress bar overwrites its line, even across chunks", () => {
  expect(printed(["a\r", "\n10%\r", "20%", "\r30%"])).toBe("a\n30%");
});

test("a flood keeps its start and its end, in bounded space", () => {
  const text = printed(Array.from({ length: 500 }, (_, index) => `line ${index}\n`.repeat(100)));
  expect(text).toMatch(/^line 0\n[^]*line 499\n$/);
  expect(text.length).toBeLessThan(41_000);
});

test("a running cell shows its run, and a finished one its record", () => {
  const run = [start, print("x")].reduce(reduceRuns, {}).c;
  expect(withLiveRun(cell(), "queued", run)).toMatchObject({
    activity: "running",
    cell: { state_revision: 3, outputs: [{ text: "x" }] },
  });
  const record = cell({ status: "ok" });
  expect(withLiveRun(cell(), "idle", { revision: 3, outputs: [], status: "ok", record }).cell).toBe(record);
});

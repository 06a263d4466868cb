// The notebook's order and activity.
import { expect, test } from "vitest";
import { cell, entry, event } from "@/shared/state/samples";
import { addPage, NO_ENTRIES, putEntry, putOutputs, reduceEntries, type Entries } from "./reducer";

const ids = ({ entries }: Entries) => entries.map((candidate) => candidate.entry_id).join("");
const page = (next: string | null) => addPage(NO_ENTRIES, { items: [entry("c", 30), entry("b", 20)], next });

test("entries are ordered by position as they come, move and go", () => {
  expect(ids(putEntry(page(null), entry("a", 10)))).toBe("abc");
  expect(ids(putEntry(page(null), entry("c", 5)))).toBe("cb");
  expect(ids(reduceEntries(page(null), event({ type: "notebook_entry_deleted", entry_id: "b" })))).toBe("c");
});

test("outputs that come late do not bring back what was cleared or edited meanwhile", () => {
  const full = cell({ outputs: [{ output_type: "stream", name: "stdout", text: "42" }] });
  const light = putEntry(NO_ENTRIES, entry("a", 1, { omitted_bytes: 9000 }));
  expect(putOutputs(light, full).entries).toEqual([entry("a", 1, { cell: full })]);
  const cleared = putEntry(light, entry("a", 1));
  expect(putOutputs(cleared, full)).toBe(cleared);
});

test("a cell that was edited in the queue becomes its entry's earlier run when it starts", () => {
  const queued = putEntry(NO_ENTRIES, entry("a", 1, { activity: "queued" }));
  const edited = putEntry(queued, entry("a", 1, { cell: cell({ cell_id: "newer" }) }));
  const start = event({ type: "notebook_cell_start", cell_id: "c", state_revision: 1, generation_id: "g" });
  expect(reduceEntries(edited, start).entries).toMatchObject([{ activity: "idle", earlier_cell_id: "c" }]);
});

test("a skipped cell stops waiting", () => {
  const queued = putEntry(NO_ENTRIES, entry("a", 1, { activity: "queued" }));
  const skipped = cell({ status: "skipped" });
  expect(reduceEntries(queued, event({ type: "notebook_cell_skipped", cell: skipped })).entries).toEqual([
    entry("a", 1, { cell: skipped }),
  ]);
});

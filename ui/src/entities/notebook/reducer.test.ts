// The notebook's order and activity.
import { expect, test } from "vitest";
import { cell, entry, event } from "@/shared/state/samples";
import { addPage, NO_ENTRIES, putEntry, reduceEntries, type Entries } from "./reducer";

const ids = ({ entries }: Entries) => entries.map((candidate) => candidate.entry_id).join("");
const page = (next: string | null) => addPage(NO_ENTRIES, { items: [entry("c", 30), entry("b", 20)], next });

test("entries are ordered by position as they come, move and go", () => {
  expect(ids(putEntry(page(null), entry("a", 10)))).toBe("abc");
  expect(ids(putEntry(page(null), entry("c", 5)))).toBe("cb");
  expect(ids(reduceEntries(page(null), event({ type: "notebook_entry_deleted", entry_id: "b" })))).toBe("c");
});

test("an entry above the part that has been read leaves no gap", () => {
  expect(ids(putEntry(page("more"), entry("a", 10)))).toBe("bc");
});

test("a skipped cell stops waiting", () => {
  const queued = putEntry(NO_ENTRIES, entry("a", 1, { activity: "queued" }));
  const skipped = cell({ status: "skipped" });
  expect(reduceEntries(queued, event({ type: "notebook_cell_skipped", cell: skipped })).entries).toEqual([
    entry("a", 1, { cell: skipped }),
  ]);
});

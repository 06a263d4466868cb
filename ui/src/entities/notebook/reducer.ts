// How events change the notebook's entries.
import type { AppEvent, Entry, Page } from "@/shared/api/bindings";
import { union, upsert } from "@/shared/state/collections";

export interface Entries {
  /** The end of the notebook, with no gaps, from top to bottom. */
  entries: Entry[];
  /** The cursor for loading earlier entries. */
  next: string | null;
  loaded: boolean;
}

export const NO_ENTRIES: Entries = { entries: [], next: null, loaded: false };

const key = (entry: Entry) => entry.entry_id;
const inOrder = (entries: Entry[]) => entries.toSorted((a, b) => a.position - b.position);

export function addPage({ entries }: Entries, { items, next }: Page<Entry>): Entries {
  return { entries: inOrder(union(items, entries, key)), next, loaded: true };
}

export function putEntry(state: Entries, entry: Entry): Entries {
  const known = state.entries.some((other) => key(other) === key(entry));
  // "Run all" also changes entries that have not been read yet.
  if (!known && state.next !== null && entry.position < (state.entries[0]?.position ?? -Infinity)) return state;
  return { ...state, entries: inOrder(upsert(state.entries, entry, key)) };
}

export function reduceEntries(state: Entries, event: AppEvent): Entries {
  const markIdle = (cellId: string, change: Partial<Entry>) => ({
    ...state,
    entries: state.entries.map((entry): Entry =>
      entry.cell.cell_id === cellId ? { ...entry, ...change, activity: "idle" } : entry,
    ),
  });
  switch (event.type) {
    case "notebook_entry_changed":
      return putEntry(state, event.entry);
    case "notebook_entry_deleted":
      return { ...state, entries: state.entries.filter((entry) => key(entry) !== event.entry_id) };
    case "notebook_cell_finished":
      return markIdle(event.cell_id, {});
    case "notebook_cell_skipped":
      return markIdle(event.cell.cell_id, { cell: event.cell });
    default:
      return state;
  }
}

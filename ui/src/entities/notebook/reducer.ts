// How events change the notebook's entries.
import type { AppEvent, Cell, Entry, Page } from "@/shared/api/bindings";
import { union, without } from "@/shared/state/collections";

export interface Entries {
  /** From top to bottom. Until `next` is null, only one end of the notebook is here. */
  entries: Entry[];
  /** The cursor for loading the remaining entries. */
  next: string | null;
  loaded: boolean;
  /** Whether the notebook opens at its top and is read from there, or else from its end. */
  startsAtTop: boolean;
  /** By cell id, the entries of cells that were edited while they were queued. Those still run. */
  replacedInQueue: Record<string, string>;
}

export const NO_ENTRIES: Entries = { entries: [], next: null, loaded: false, startsAtTop: false, replacedInQueue: {} };

const key = (entry: Entry) => entry.entry_id;
const inOrder = (entries: Entry[]) => entries.toSorted((a, b) => a.position - b.position);

export function addPage(state: Entries, { items, next }: Page<Entry>): Entries {
  return { ...state, entries: inOrder(union(items, state.entries, key)), next, loaded: true };
}

export function putEntry(state: Entries, entry: Entry): Entries {
  const index = state.entries.findLastIndex((other) => key(other) === key(entry));
  const old = state.entries[index];
  if (!old) return { ...state, entries: inOrder([...state.entries, entry]) };
  const entries = state.entries.with(index, entry);
  const changed = { ...state, entries: old.position === entry.position ? entries : inOrder(entries) };
  if (old.activity !== "queued" || old.cell.cell_id === entry.cell.cell_id) return changed;
  return { ...changed, replacedInQueue: { ...state.replacedInQueue, [old.cell.cell_id]: key(entry) } };
}

export function removeEntry(state: Entries, entryId: string): Entries {
  return { ...state, entries: state.entries.filter((entry) => key(entry) !== entryId) };
}

function changeEntry(state: Entries, matches: (entry: Entry) => boolean, change: Partial<Entry>): Entries {
  const index = state.entries.findIndex(matches);
  const entry = state.entries[index];
  return entry ? { ...state, entries: state.entries.with(index, { ...entry, ...change }) } : state;
}

const holds = (cellId: string) => (entry: Entry) => entry.cell.cell_id === cellId;

/** Gives an entry the outputs that it was listed without. */
export function putOutputs(state: Entries, cell: Cell): Entries {
  const lacksThem = (entry: Entry) => entry.cell.cell_id === cell.cell_id && entry.omitted_bytes > 0;
  return changeEntry(state, lacksThem, { cell, omitted_bytes: 0 });
}

function startCell(state: Entries, cellId: string): Entries {
  const entryId = state.replacedInQueue[cellId];
  if (entryId === undefined) return changeEntry(state, holds(cellId), { activity: "running", earlier_cell_id: null });
  const rest = { ...state, replacedInQueue: without(state.replacedInQueue, cellId) };
  return changeEntry(rest, (entry) => key(entry) === entryId, { earlier_cell_id: cellId });
}

export function reduceEntries(state: Entries, event: AppEvent): Entries {
  switch (event.type) {
    case "notebook_entry_changed":
      return putEntry(state, event.entry);
    case "notebook_entry_deleted":
      return removeEntry(state, event.entry_id);
    case "notebook_cell_start":
      return startCell(state, event.cell_id);
    case "notebook_cell_finished":
      return changeEntry(state, holds(event.cell_id), { activity: "idle" });
    case "notebook_cell_skipped":
      return changeEntry(state, holds(event.cell.cell_id), { activity: "idle", cell: event.cell });
    default:
      return state;
  }
}

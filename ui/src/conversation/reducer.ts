// How events change a session's turns.
import type { AppEvent, Cell, Exchange, Page } from "../api/bindings";
import { union, upsert } from "../state/collections";

export interface History {
  /** Oldest first. */
  exchanges: Exchange[];
  /** The cursor of earlier turns. */
  next: string | null;
  loaded: boolean;
}

export const NO_HISTORY: History = { exchanges: [], next: null, loaded: false };

const turnKey = (exchange: Exchange) => exchange.turn.turn_id;

/** A page comes newest first, and is older than whatever else is known. */
export function addPage(history: History, { items, next }: Page<Exchange>): History {
  return { exchanges: union(items.toReversed(), history.exchanges, turnKey), next, loaded: true };
}

export function reduceHistory(history: History, event: AppEvent): History {
  switch (event.type) {
    case "turn_started": {
      const started = { turn: event.turn, messages: [], cells: [] };
      return { ...history, exchanges: union(history.exchanges, [started], turnKey) };
    }
    case "turn_finished":
      return change(history, event.turn.turn_id, () => ({ turn: event.turn }));
    case "message_stored":
      return change(history, event.message.turn_id, ({ messages }) => ({
        messages: upsert(messages, event.message, (message) => message.message_id),
      }));
    case "notebook_entry_changed":
      return addCell(history, event.entry.cell);
    case "notebook_cell_skipped":
      return addCell(history, event.cell);
    default:
      return history;
  }
}

function addCell(history: History, cell: Cell): History {
  if (cell.origin !== "agent") return history;
  return change(history, cell.turn_id, ({ cells }) => {
    const finished = cells.some((known) => known.cell_id === cell.cell_id && known.status !== null);
    return finished ? {} : { cells: upsert(cells, cell, (known) => known.cell_id) };
  });
}

function change(history: History, turnId: string | null, update: (exchange: Exchange) => Partial<Exchange>): History {
  const index = history.exchanges.findLastIndex((exchange) => turnKey(exchange) === turnId);
  const exchange = history.exchanges[index];
  if (!exchange) return history;
  return { ...history, exchanges: history.exchanges.with(index, { ...exchange, ...update(exchange) }) };
}

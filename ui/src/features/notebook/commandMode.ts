// What each of Jupyter's keys does to the selected cell.
import { interrupt } from "@/entities/kernel/interrupts";
import { changeSyntax, runOrRender, neighbour } from "@/entities/notebook/actions";
import { select, toggleFolded, useEntries, useRestarting, useSelection } from "@/entities/notebook/store";
import type { Entry } from "@/shared/api/bindings";
import { showError } from "@/shared/state/notices";
import { useOpenSessionId } from "@/shared/state/shownSessions";
import { copy, cut, insertBeside, merge, paste, remove, restore } from "./arranging";
import type { Action } from "./keys";

const step = (offset: number) => (entry: Entry) => select((neighbour(entry, offset) ?? entry).entry_id);

/** The editor handles the actions that are missing here. */
const HANDLERS: Partial<Record<Action, (entry: Entry, sessionId: string) => unknown>> = {
  edit: (entry) => select(entry.entry_id, { at: "end" }),
  runAndAdvance: (entry) => runOrRender(entry, true),
  run: (entry) => runOrRender(entry, false),
  runAndInsert(entry) {
    runOrRender(entry, false);
    return insertBeside(entry, "below", { at: "end" });
  },
  previous: step(-1),
  next: step(1),
  insertAbove: (entry) => insertBeside(entry, "above"),
  insertBelow: (entry) => insertBeside(entry, "below"),
  delete: (entry, sessionId) => remove(sessionId, entry),
  restore: (_, sessionId) => restore(sessionId),
  cut: (entry, sessionId) => cut(sessionId, entry),
  copy,
  paste: (entry, sessionId) => paste(sessionId, entry),
  toNote: (entry, sessionId) => changeSyntax(sessionId, entry, "markdown"),
  toCode: (entry, sessionId) => changeSyntax(sessionId, entry, entry.cell.language),
  merge: (entry, sessionId) => merge(sessionId, entry),
  interrupt,
  restart: (entry) => useRestarting.setState({ language: entry.cell.language }),
  fold: (entry) => toggleFolded(entry.entry_id),
};

let queue: Promise<unknown> = Promise.resolve();

/**
 * Keys can come faster than the backend answers, so actions are queued. Each acts on the cell selected when it starts.
 */
export function perform(sessionId: string, action: Action) {
  queue = queue
    .then(() => {
      const entry = useEntries
        .getState()
        .entries.find((candidate) => candidate.entry_id === useSelection.getState().id);
      return entry && useOpenSessionId.getState() === sessionId && HANDLERS[action]?.(entry, sessionId);
    })
    .catch(showError);
}

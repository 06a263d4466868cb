// Changes to a notebook's structure, each of which gives the change that undoes it, and the stacks for undo and redo.
import { hasRun } from "@/entities/cell/reducer";
import { isAnyRunning } from "@/entities/cell/store";
import { neighbour } from "@/entities/notebook/actions";
import { saveEditsOrFail } from "@/entities/notebook/edits";
import { putEntry, removeEntry } from "@/entities/notebook/reducer";
import { entryMirror, findEntry, indexOfEntry } from "@/entities/notebook/store";
import { call } from "@/shared/api/backend";
import type { Cell, Entry } from "@/shared/api/bindings";
import { isRefusal } from "@/shared/api/refusal";
import { sessionStore } from "@/shared/state/sessionStore";
import { deletedIn, setDeleted, useDeleted, type Deleted } from "./deleted";
import { strings } from "./strings";

const MAX_STEPS = 200;

export type Content = Pick<Cell, "code" | "kind" | "language"> & { tags?: string[] };

/** `before` names an entry. Without it, or if that entry is gone, the place is the end. */
export type Change =
  | { type: "insert"; content: Content; before?: string }
  | { type: "restore"; entryId: string; cellId: string; before?: string }
  | { type: "delete"; entryId: string }
  | { type: "move"; entryId: string; before?: string }
  | { type: "convert"; entryId: string; kind: Cell["kind"]; language: Cell["language"] }
  | { type: "rewrite"; entryId: string; from: string; to: string };

/** A step is all the changes of one command. */
interface Stacks {
  undo: Change[][];
  redo: Change[][];
}

export const useStacks = sessionStore<Stacks | null>(null);

export const restoring = ({ entryId, cellId, before }: Deleted): Change => ({
  type: "restore",
  entryId,
  cellId,
  before,
});

/** Of what was done before the window opened, the deletions can still be undone. */
export const stacksOf = (sessionId: string): Stacks =>
  useStacks.of(sessionId) ?? { undo: deletedIn(sessionId).map((deleted) => [restoring(deleted)]), redo: [] };

export function useCanUndo(sessionId: string | null) {
  const stacks = useStacks.useOf(sessionId, (all) => all);
  const deleted = useDeleted(sessionId);
  return { undo: (stacks?.undo ?? deleted).length > 0, redo: (stacks?.redo ?? []).length > 0 };
}

/** By entry, the cell that it held when it was last deleted. An older step may name a cell that was edited since. */
const lastCells = new Map<string, string>();

/** The cells that `cell` replaced before they had ended. One of them may still be running, or be queued. */
async function unfinishedBefore(session_id: string, cell: Cell): Promise<string[]> {
  if (cell.replaces === null || hasRun(cell) || !isAnyRunning()) return [];
  const older = await call("get_cell", { session_id, cell_id: cell.replaces });
  return older.status === null ? [older.cell_id, ...(await unfinishedBefore(session_id, older))] : [];
}

async function deleteEntry(session_id: string, entry: Entry): Promise<Change> {
  const deleted: Deleted = {
    entryId: entry.entry_id,
    cellId: entry.cell.cell_id,
    earlierIds: await unfinishedBefore(session_id, entry.cell),
    before: neighbour(session_id, entry, 1)?.entry_id,
  };
  await call("delete_cell", { session_id, entry_id: entry.entry_id });
  setDeleted(session_id, [...deletedIn(session_id), deleted]);
  lastCells.set(deleted.entryId, deleted.cellId);
  // Remove it now, so that the next key press cannot act on it before its event arrives.
  entryMirror.update(session_id, (state) => removeEntry(state, entry.entry_id));
  return restoring(deleted);
}

function forgetDeleted(sessionId: string, entryId: string) {
  const others = deletedIn(sessionId).filter((deleted) => deleted.entryId !== entryId);
  setDeleted(sessionId, others);
}

/** Returns the change that undoes it, or nothing if there was nothing to do. */
async function apply(session_id: string, change: Change): Promise<Change | undefined> {
  const put = (reply: Promise<Entry>) => entryMirror.load(session_id, reply, putEntry);
  const before = "before" in change ? findEntry(session_id, change.before)?.entry_id : undefined;

  if (change.type === "insert") {
    const { tags = [], ...text } = change.content;
    const { entry_id } = await put(call("insert_cell", { session_id, before, ...text }));
    if (tags.length > 0) await put(call("set_tags", { session_id, entry_id, tags }));
    return { type: "delete", entryId: entry_id };
  }

  const { entryId } = change;
  const entry = findEntry(session_id, entryId);
  if (change.type === "restore") {
    const cell_id = lastCells.get(entryId) ?? change.cellId;
    try {
      const restored = entry ? undefined : await put(call("restore_cell", { session_id, cell_id, before }));
      forgetDeleted(session_id, entryId);
      return restored && { type: "delete", entryId: restored.entry_id };
    } catch (error) {
      // Forget a cell that is already restored, or it would block restoring those deleted before it.
      if (isRefusal(error, "invalid")) forgetDeleted(session_id, entryId);
      throw error;
    }
  }

  if (!entry) return undefined;
  const target = { session_id, entry_id: entryId };
  switch (change.type) {
    case "delete":
      return deleteEntry(session_id, entry);
    case "move": {
      const oldBefore = neighbour(session_id, entry, 1)?.entry_id;
      await put(call("move_cell", { ...target, before }));
      return { type: "move", entryId, before: oldBefore };
    }
    case "convert":
      await put(call("edit_cell", { ...target, kind: change.kind, language: change.language }));
      return { type: "convert", entryId, kind: entry.cell.kind, language: entry.cell.language };
    case "rewrite":
      await put(call("edit_cell", { ...target, code: change.to, base_code: change.from }));
      return { type: "rewrite", entryId, from: change.to, to: change.from };
  }
}

const entryIdsOf = (changes: Change[]) => changes.flatMap((change) => ("entryId" in change ? [change.entryId] : []));

/** What was done is recorded even if a later change fails. Returns the entries that were touched and are still there. */
async function applyStep(sessionId: string, changes: Change[], record: (inverses: Change[]) => Stacks) {
  const inverses: Change[] = [];
  try {
    for (const change of changes) {
      const inverse = await apply(sessionId, change);
      if (inverse) inverses.unshift(inverse);
    }
  } finally {
    useStacks.update(sessionId, () => record(inverses));
  }
  return entryIdsOf(inverses).filter((id) => findEntry(sessionId, id));
}

const pushed = (steps: Change[][], step: Change[]) => (step.length > 0 ? [...steps, step].slice(-MAX_STEPS) : steps);

/** Makes the changes as one step. Edits are stored first, so that a deleted cell comes back with them. */
export async function arrange(sessionId: string, changes: Change[]): Promise<string[]> {
  await saveEditsOrFail(sessionId, entryIdsOf(changes));
  const stacks = stacksOf(sessionId);
  return applyStep(sessionId, changes, (inverses) =>
    inverses.length > 0 ? { undo: pushed(stacks.undo, inverses), redo: [] } : stacks,
  );
}

/** Undoes or redoes one step. One that would overwrite text that was typed since is dropped instead. */
export async function travel(sessionId: string, direction: keyof Stacks): Promise<string[]> {
  const stacks = stacksOf(sessionId);
  const step = stacks[direction].at(-1);
  if (!step) return [];
  await saveEditsOrFail(sessionId, entryIdsOf(step));
  const opposite = direction === "undo" ? "redo" : "undo";
  const record = (inverses: Change[]) => ({
    ...stacks,
    [direction]: stacks[direction].slice(0, -1),
    [opposite]: pushed(stacks[opposite], inverses),
  });
  for (const change of step) {
    const entry = change.type === "rewrite" ? findEntry(sessionId, change.entryId) : undefined;
    if (change.type !== "rewrite" || !entry || entry.cell.code === change.from) continue;
    useStacks.update(sessionId, () => record([]));
    throw new Error(strings.editedSince(indexOfEntry(sessionId, entry.entry_id) + 1));
  }
  return applyStep(sessionId, step, record);
}

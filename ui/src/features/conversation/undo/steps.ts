// Which turns an undo and a redo would act on.
import type { Turn } from "@/shared/api/bindings";

/** `turns` are oldest first. Undo takes the last turn that is not undone, and redo the first undone one after it. */
export function nextSteps(turns: Turn[]): { undo?: string; redo?: string } {
  if (turns.at(-1)?.status === "running") return {};
  const lastApplied = turns.findLastIndex((turn) => turn.undo?.is_undone === false);
  const undone = turns.slice(lastApplied + 1).find(({ undo }) => undo?.is_undone && !undo.is_final);
  return { undo: turns[lastApplied]?.turn_id, redo: undone?.turn_id };
}

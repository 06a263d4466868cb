// The end of a log that is read in pieces.
import type { JobLog } from "@/shared/api/bindings";

/** More than this makes each new piece slow to lay out. */
export const MAX_CHARS = 200_000;

export interface Tail {
  text: string;
  /** Whether the log's beginning is left out. */
  isCut: boolean;
}

export function appendToTail(tail: Tail | null, { text, skipped }: JobLog): Tail {
  if (tail && text === "" && skipped === 0) return tail;
  // After a gap, drop the earlier text, which would look as if it led straight into the new piece.
  const whole = skipped > 0 ? text : (tail?.text ?? "") + text;
  if (whole.length <= MAX_CHARS) return { text: whole, isCut: skipped > 0 || Boolean(tail?.isCut) };
  const end = whole.slice(-MAX_CHARS);
  return { text: end.slice(end.slice(0, -1).indexOf("\n") + 1), isCut: true };
}

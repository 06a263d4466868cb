// Builds the parameters of a completion or signature request from the cursor's position.
import type { EditorState } from "@codemirror/state";
import type { AtCursor, Language } from "@/shared/api/bindings";
import { toCodePoints } from "./offsets";

/** A longer cell is pasted data, and sending it with each key would slow the typing. */
const MAX_CHARS = 200_000;

/** The kernel that answers completion and signature requests. */
export interface KernelTarget {
  sessionId: string | null;
  language: Language;
}

export function atCursor(state: EditorState, { sessionId, language }: KernelTarget): AtCursor | null {
  if (sessionId === null || state.doc.length > MAX_CHARS) return null;
  const code = state.doc.toString();
  return { session_id: sessionId, language, code, cursor: toCodePoints(code, state.selection.main.head) };
}

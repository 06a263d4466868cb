// What a kernel is told when it is asked about the place of the cursor.
import type { EditorState } from "@codemirror/state";
import { useSessions } from "@/entities/session/store";
import type { AtCursor, Language } from "@/shared/api/bindings";
import { toCodePoints } from "./offsets";

/** A longer cell is pasted data, and sending it with each key would slow the typing. */
const MOST_CHARS = 200_000;

export function atCursor(state: EditorState, language: Language): AtCursor | null {
  const session_id = useSessions.getState().openId;
  if (session_id === null || state.doc.length > MOST_CHARS) return null;
  const code = state.doc.toString();
  return { session_id, language, code, cursor: toCodePoints(code, state.selection.main.head) };
}

// The keys that show help on the name at the cursor.
import { Prec, type Extension } from "@codemirror/state";
import { keymap, type EditorView } from "@codemirror/view";
import { showHelp } from "@/shared/navigation/help";
import { useOpenSessionId } from "@/shared/state/shownSessions";
import type { KernelTarget } from "./cursor";
import { toCodePoints } from "./offsets";

/** This much on each side of the cursor is sent, which holds any call around it. */
const CONTEXT_CHARS = 50_000;

/** With no `sessionId`, the open session's kernel answers. */
export function helpKeys({ sessionId, language }: KernelTarget): Extension {
  function run({ state }: EditorView) {
    const { head } = state.selection.main;
    const { from } = state.doc.lineAt(Math.max(head - CONTEXT_CHARS, 0));
    const { to } = state.doc.lineAt(Math.min(head + CONTEXT_CHARS, state.doc.length));
    const code = state.doc.sliceString(from, to);
    const cursor = toCodePoints(code, head - from);
    showHelp({ sessionId: sessionId ?? useOpenSessionId.getState(), language, code, cursor });
    return true;
  }
  return Prec.high(keymap.of(["Mod-i", "Shift-F1"].map((key) => ({ key, run }))));
}

// What the keys do in the console's field.
import { insertNewlineAndIndent } from "@codemirror/commands";
import { Annotation, EditorState, type Extension } from "@codemirror/state";
import { keymap, type Command, type EditorView } from "@codemirror/view";
import { isComplete } from "@/entities/console/statements";
import { recall } from "@/entities/console/store";
import { interrupt } from "@/entities/kernel/interrupts";
import type { Language } from "@/shared/api/bindings";
import { runInBackground } from "@/shared/state/notices";

export interface ConsoleActions {
  run: () => void;
  clear: () => void;
  isBusy: () => boolean;
}

const fromHistory = Annotation.define<true>();

/** ↑ on the first line and ↓ on the last go through the history. What was typed filters it, and comes back at its end. */
function historyKeys(language: Language): Extension {
  /** `steps` is how far back the shown line is. Any edit ends the walk. */
  let walk: { typed: string; steps: number } | undefined;

  async function step(editor: EditorView, by: 1 | -1) {
    const current = (walk ??= { typed: editor.state.doc.toString(), steps: 0 });
    current.steps = Math.max(current.steps + by, 0);
    const found = await recall(language, current.typed, current.steps);
    if (walk !== current) return;
    current.steps = Math.min(current.steps, found.length);
    const insert = editor.state.toText(found[current.steps - 1] ?? current.typed);
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert },
      selection: { anchor: insert.length },
      scrollIntoView: true,
      annotations: fromHistory.of(true),
    });
  }

  const stepAtEdge = (by: 1 | -1) => (editor: EditorView) => {
    const { doc, selection } = editor.state;
    const { head } = selection.main;
    // A recalled block is passed with one key, unless the cursor has been moved into it.
    const isPassing = walk !== undefined && head === doc.length;
    if (!isPassing && doc.lineAt(head).number !== (by === 1 ? 1 : doc.lines)) return false;
    if (by === -1 && walk === undefined) return false;
    runInBackground(step(editor, by));
    return true;
  };

  return [
    keymap.of([
      { key: "ArrowUp", run: stepAtEdge(1) },
      { key: "ArrowDown", run: stepAtEdge(-1) },
    ]),
    EditorState.transactionExtender.of((transaction) => {
      if (transaction.docChanged && !transaction.annotation(fromHistory)) walk = undefined;
      return null;
    }),
  ];
}

const always =
  (action: () => void): Command =>
  () => {
    action();
    return true;
  };

export function consoleKeys(language: Language, { run, clear, isBusy }: ConsoleActions): Extension {
  const onEnter: Command = (editor) => {
    const { doc, selection } = editor.state;
    const isOnLastLine = doc.lineAt(selection.main.head).number === doc.lines;
    return (isOnLastLine && isComplete(doc.toString(), language) ? always(run) : insertNewlineAndIndent)(editor);
  };
  const onCtrlC: Command = (editor) => editor.state.selection.main.empty && isBusy() && always(interrupt)(editor);
  return [
    keymap.of([
      { key: "Enter", run: onEnter, shift: always(run) },
      { key: "Mod-Enter", run: always(run) },
      { key: "Alt-Enter", run: insertNewlineAndIndent },
      { key: "Ctrl-c", run: onCtrlC },
      { key: "Ctrl-l", run: always(clear) },
    ]),
    historyKeys(language),
  ];
}

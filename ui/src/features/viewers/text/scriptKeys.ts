// The keys of a Python or R script: running a piece of it in the console, and help on a name.
import { Prec, type Extension } from "@codemirror/state";
import { keymap, type EditorView } from "@codemirror/view";
import { dedent, statementAt } from "@/entities/console/statements";
import { runInConsole } from "@/entities/console/store";
import type { Language } from "@/shared/api/bindings";
import { helpKeys } from "@/shared/editor/help";
import { extensionOf } from "../kinds";

const LANGUAGES: Partial<Record<string, Language>> = { py: "python", r: "r" };

/** A file with mixed line ends keeps its carriage returns in the editor's lines. */
const withoutReturns = (code: string) => code.replace(/\r$/gm, "");

function runSelection({ state }: EditorView, language: Language) {
  const { from, to } = state.selection.main;
  const lineStart = state.doc.lineAt(from).from;
  // The first line needs its indent, for the others to be moved left by as much.
  const start = state.doc.sliceString(lineStart, from).trim() === "" ? lineStart : from;
  const code = dedent(withoutReturns(state.doc.sliceString(start, to)), language).trim();
  if (code !== "") runInConsole(language, code);
}

function runStatement(editor: EditorView, language: Language) {
  const { doc, selection } = editor.state;
  const found = statementAt(withoutReturns(doc.toString()), language, doc.lineAt(selection.main.head).number - 1);
  if (!found) return;
  runInConsole(language, found.code);
  const anchor = found.nextLine < doc.lines ? doc.line(found.nextLine + 1).from : doc.length;
  editor.dispatch({ selection: { anchor }, scrollIntoView: true });
}

export function scriptKeys(path: string): Extension {
  const language = LANGUAGES[extensionOf(path)];
  if (!language) return [];
  const run = (editor: EditorView) => {
    if (editor.state.selection.main.empty) runStatement(editor, language);
    else runSelection(editor, language);
    return true;
  };
  return [Prec.high(keymap.of([{ key: "Mod-Enter", run }])), helpKeys({ sessionId: null, language })];
}

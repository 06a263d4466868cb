// CodeMirror, for a whole file. It keeps the file's line endings.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, Transaction } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightActiveLineGutter, keymap, lineNumbers } from "@codemirror/view";
import { useEffectEvent, useLayoutEffect, useRef } from "react";
import "@/shared/editor/editor.css";
import { highlighter } from "@/shared/editor/syntax";
import type { EditRequest } from "@/shared/navigation/documents";
import { usePaneSave } from "@/shared/navigation/pane";
import { extensionOf, kindsOf } from "../kinds";
import { languageFor } from "./languages";
import { scriptKeys } from "./scriptKeys";
import { strings } from "./strings";

interface Props {
  path: string;
  value: string;
  readOnly: boolean;
  edit?: EditRequest;
  onChange: (value: string) => void;
  onSave: () => void;
}

/** Where endings are mixed, carriage returns stay in their lines, so that saving changes none. */
function lineEndingOf(text: string) {
  if (!text.includes("\r")) return "\n";
  if (!text.includes("\n")) return "\r";
  return /(?:^|[^\r])\n/.test(text) ? "\n" : "\r\n";
}

export function FileEditor({ path, value, readOnly, edit, onChange, onSave }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent((text: string) => text !== value && onChange(text));
  usePaneSave(onSave);
  const current = useEffectEvent(() => value);

  useLayoutEffect(() => {
    const doc = current();
    const ending = lineEndingOf(doc);
    const extension = extensionOf(path);
    const isTable = kindsOf(path).includes("table");
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc,
      extensions: [
        keymap.of([
          isTable ? { key: "Tab", run: typeTab } : indentWithTab,
          ...searchKeymap,
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        scriptKeys(path),
        EditorState.lineSeparator.of(ending),
        EditorView.clipboardInputFilter.of((text) => text.replace(/\r\n?|\n/g, ending)),
        EditorState.readOnly.of(readOnly),
        languageFor(path) ?? [],
        indentUnit.of(extension === "py" ? "    " : "  "),
        extension === "txt" || kindsOf(path)[0] === "markdown" ? EditorView.lineWrapping : [],
        lineNumbers(),
        highlightActiveLineGutter(),
        readOnly ? [] : highlightActiveLine(),
        history(),
        search({ top: true }),
        EditorState.phrases.of(strings.phrases),
        bracketMatching(),
        syntaxHighlighting(highlighter),
        EditorView.contentAttributes.of({ "aria-label": path, tabindex: "0" }),
        EditorView.updateListener.of((update) => update.docChanged && changed(update.state.sliceDoc())),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [path, readOnly]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.sliceDoc() === value) return;
    // Only what differs is replaced, so that the view stays put while a log grows.
    const before = editor.state.doc.toString();
    const after = editor.state.toText(value);
    const plain = after.toString();
    let from = 0;
    while (from < before.length && before[from] === plain[from]) from++;
    editor.dispatch({
      changes: { from, to: before.length, insert: after.slice(from) },
      annotations: Transaction.addToHistory.of(false),
    });
  }, [value]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || edit?.line === undefined) return;
    const { doc } = editor.state;
    const anchor = doc.line(Math.min(Math.max(edit.line, 1), doc.lines)).from;
    editor.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
  }, [edit]);

  return <div ref={parent} className="file-editor" />;
}

function typeTab(editor: EditorView) {
  if (!editor.state.readOnly) editor.dispatch(editor.state.replaceSelection("\t"));
  return !editor.state.readOnly;
}

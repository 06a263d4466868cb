// CodeMirror, for the cell that is being typed in.
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { Compartment } from "@codemirror/state";
import { EditorView, keymap, placeholder, tooltips } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { completion } from "./completion";
import "./editor.css";
import { signatureHelp } from "./signature";
import { highlighter, languageOf } from "./syntax";

/** Where the cursor starts: under the pointer, or at the end. */
export type Caret = { at: { x: number; y: number } | "end" };

interface Props {
  value: string;
  syntax: string;
  label: string;
  hint?: string;
  /** Takes the focus whenever this is a new object. */
  caret?: Caret;
  onChange: (value: string) => void;
  /** Shift+Enter goes on to the next cell, and Ctrl+Enter stays. */
  onRun: (advance: boolean) => void;
  onBlur?: () => void;
  onEscape?: () => void;
}

const mode = new Compartment();

export function Editor({ value, syntax, label, hint = "", caret, onChange, onRun, onBlur, onEscape }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const firstValue = useRef(value);
  const changed = useEffectEvent((text: string) => text !== value && onChange(text));
  const run = useEffectEvent(onRun);
  const blurred = useEffectEvent(() => onBlur?.());
  const escaped = useEffectEvent(() => (onEscape ? onEscape() : view.current?.contentDOM.blur()));

  useLayoutEffect(() => {
    const bind = (key: string, action: () => void) => ({ key, run: () => (action(), true) });
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: firstValue.current,
      extensions: [
        keymap.of([
          bind("Shift-Enter", () => run(true)),
          bind("Mod-Enter", () => run(false)),
          bind("Escape", () => escaped()),
          ...closeBracketsKeymap,
          ...defaultKeymap,
          ...historyKeymap,
          indentWithTab,
        ]),
        mode.of([]),
        tooltips({ parent: document.body }),
        history(),
        closeBrackets(),
        bracketMatching(),
        indentOnInput(),
        syntaxHighlighting(highlighter),
        EditorView.lineWrapping,
        EditorView.updateListener.of((update) => update.docChanged && changed(update.state.doc.toString())),
        EditorView.domEventObservers({ blur: () => blurred() }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useLayoutEffect(() => {
    const extensions = [
      languageOf(syntax) ?? [],
      indentUnit.of(syntax === "python" ? "    " : "  "),
      syntax === "python" || syntax === "r" ? [completion(syntax), signatureHelp(syntax)] : [],
      placeholder(hint),
      EditorView.contentAttributes.of({ "aria-label": label }),
    ];
    view.current?.dispatch({ effects: mode.reconfigure(extensions) });
  }, [syntax, hint, label]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (editor && editor.state.doc.toString() !== value) {
      editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: value } });
    }
  }, [value]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !caret) return;
    const anchor = (caret.at === "end" ? null : editor.posAtCoords(caret.at)) ?? editor.state.doc.length;
    editor.focus();
    editor.dispatch({ selection: { anchor }, scrollIntoView: true });
  }, [caret]);

  return <div ref={parent} className="editor" />;
}

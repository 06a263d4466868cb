// CodeMirror, for the cell that is being typed in.
import { closeBrackets, closeBracketsKeymap, closeCompletion, completionStatus } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { Compartment, EditorState, Prec } from "@codemirror/state";
import { EditorView, keymap, placeholder, tooltips } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { useHighlight } from "./Code";
import { completion } from "./completion";
import type { Props } from "./Editor";
import { signatureHelp } from "./signature";
import { strings } from "./strings";

const mode = new Compartment();

/** Otherwise Escape would only cancel a completion that is not visible yet, and the next command key would be typed. */
function cancelPendingCompletion(editor: EditorView) {
  if (completionStatus(editor.state) === "pending") closeCompletion(editor);
  return false;
}

const unlessEmpty = (command: (editor: EditorView) => boolean) => (editor: EditorView) =>
  editor.state.doc.length > 0 && command(editor);

export function CodeMirror(props: Props) {
  const { sessionId, value, syntax, label, hint = "", caret } = props;
  const { onChange, onRun, onRunAndInsert, onSplit, onBlur, onEscape } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const grammars = useHighlight();
  const firstValue = useRef(value);
  const changed = useEffectEvent((text: string) => text !== value && onChange(text));
  const run = useEffectEvent(onRun);
  const runAndInsert = useEffectEvent(() => (onRunAndInsert ? onRunAndInsert() : onRun(true)));
  const split = useEffectEvent(() => {
    const state = view.current?.state;
    if (state) onSplit?.(state.sliceDoc(0, state.selection.main.head), state.sliceDoc(state.selection.main.head));
  });
  const blurred = useEffectEvent(() => onBlur?.());
  const escaped = useEffectEvent(() => (onEscape ? onEscape() : view.current?.contentDOM.blur()));

  useLayoutEffect(() => {
    const bind = (key: string, action: () => void) => ({
      key,
      run() {
        action();
        return true;
      },
    });
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: firstValue.current,
      extensions: [
        Prec.highest(keymap.of([{ key: "Escape", run: cancelPendingCompletion }])),
        keymap.of([
          bind("Shift-Enter", () => run(true)),
          bind("Mod-Enter", () => run(false)),
          bind("Alt-Enter", () => runAndInsert()),
          bind("Ctrl-Shift--", () => split()),
          bind("Meta-Shift--", () => split()),
          bind("Escape", () => escaped()),
          ...closeBracketsKeymap,
          ...defaultKeymap,
          ...historyKeymap,
          // With nothing to indent, Tab moves on.
          { key: "Tab", run: unlessEmpty(indentMore), shift: unlessEmpty(indentLess) },
        ]),
        mode.of([]),
        tooltips({ parent: document.body }),
        EditorState.phrases.of(strings.phrases),
        history(),
        closeBrackets(),
        bracketMatching(),
        indentOnInput(),
        EditorView.lineWrapping,
        EditorView.updateListener.of((update) => update.docChanged && changed(update.state.doc.toString())),
        EditorView.domEventObservers({ blur: () => blurred() }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useLayoutEffect(() => {
    const kernel = syntax === "python" || syntax === "r" ? ({ sessionId, language: syntax } as const) : null;
    const extensions = [
      grammars ? [grammars.languageOf(syntax) ?? [], syntaxHighlighting(grammars.highlighter)] : [],
      indentUnit.of(syntax === "python" ? "    " : "  "),
      kernel ? [completion(kernel), signatureHelp(kernel)] : [],
      placeholder(hint),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    ];
    view.current?.dispatch({ effects: mode.reconfigure(extensions) });
  }, [grammars, sessionId, syntax, hint, label]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (editor && editor.state.doc.toString() !== value) {
      editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: value } });
    }
  }, [value]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !caret) return;
    const pointed = typeof caret.at === "string" ? null : editor.posAtCoords(caret.at);
    const anchor = pointed ?? (caret.at === "start" ? 0 : editor.state.doc.length);
    editor.focus();
    editor.dispatch({ selection: { anchor }, scrollIntoView: true });
  }, [caret]);

  return <div ref={parent} className="editor" />;
}

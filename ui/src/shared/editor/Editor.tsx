// The editor of the cell that is being typed in. Until its code has been read, the text holds its place.
import { onDemand } from "@/shared/state/onDemand";
import "./editor.css";

/** Where the cursor starts: under the pointer, or at either end. */
export type Caret = { at: { x: number; y: number } | "start" | "end" };

export interface Props {
  /** The session whose kernel supplies completions and signatures. */
  sessionId: string | null;
  value: string;
  syntax: string;
  label: string;
  hint?: string;
  /** Takes the focus whenever this is a new object. */
  caret?: Caret;
  onChange: (value: string) => void;
  /** Shift+Enter goes on to the next cell, and Ctrl+Enter stays. */
  onRun: (advance: boolean) => void;
  /** Alt+Enter, which otherwise runs and goes on. */
  onRunAndInsert?: () => void;
  /** Is given the text on either side of the cursor. */
  onSplit?: (above: string, below: string) => void;
  onBlur?: () => void;
  onEscape?: () => void;
}

export const useCodeMirror = onDemand(() => import("./CodeMirror"));

export function Editor(props: Props) {
  const loaded = useCodeMirror();
  return loaded ? (
    <loaded.CodeMirror {...props} />
  ) : (
    <pre className="code awaiting-editor">{props.value.slice(0, 2000) || " "}</pre>
  );
}

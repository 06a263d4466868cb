// Completion from the live kernel, or from the cell's own words when the kernel has none.
import {
  acceptCompletion,
  autocompletion,
  completeAnyWord,
  completionStatus,
  moveCompletionSelection,
  selectedCompletion,
  startCompletion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import { Prec, type Extension } from "@codemirror/state";
import { keymap, type EditorView } from "@codemirror/view";
import { call } from "@/shared/api/backend";
import type { Language } from "@/shared/api/bindings";
import { atCursor, type KernelTarget } from "./cursor";
import { toUnits } from "./offsets";

/** An identifier, optionally followed by an accessor such as `.`, `$` or `::`. Numbers do not match. */
const COMPLETION_TRIGGER = /[\p{L}_][\p{L}\p{N}_]*(?:[.$@]|::)?$|[)\]][.$]$/u;

export function completion(kernel: KernelTarget): Extension {
  return [
    // Nothing is selected at first, so Enter at the end of a line still makes a new line.
    autocompletion({ override: [(context) => suggest(context, kernel)], selectOnOpen: false }),
    Prec.high(keymap.of([{ key: "Tab", run: onTab }])),
  ];
}

async function suggest(context: CompletionContext, kernel: KernelTarget): Promise<CompletionResult | null> {
  const inProse = /comment|string/i.test(syntaxTree(context.state).resolveInner(context.pos, -1).name);
  if (!context.explicit && (inProse || !context.matchBefore(COMPLETION_TRIGGER))) return null;
  const request = atCursor(context.state, kernel);
  if (!request) return completeWithoutKernel(context, kernel.language);
  // A failed completion is not worth interrupting the user for.
  const found = await call("complete_code", request).catch(() => null);
  if (!found?.matches.length) return completeWithoutKernel(context, kernel.language);
  return {
    from: toUnits(request.code, found.start),
    to: toUnits(request.code, found.end),
    options: found.matches.map(({ text, kind }) => ({ label: text, type: kind, boost: kind === "parameter" ? 1 : 0 })),
  };
}

async function completeWithoutKernel(context: CompletionContext, language: Language): Promise<CompletionResult | null> {
  if (!context.matchBefore(/\w$/)) return null;
  const words = await completeAnyWord(context);
  const builtins = language === "python" ? await (await import("./syntax")).pythonBuiltins(context) : null;
  const options = [...(words?.options ?? []), ...(builtins?.options ?? [])];
  const plain = new Map(options.map(({ label, type }) => [label, { label, type }]));
  return words && { from: words.from, options: [...plain.values()] };
}

/** Accepts a suggestion, or opens the list. With nothing to complete, it returns false so that Tab indents. */
function onTab(view: EditorView): boolean {
  if (completionStatus(view.state) === "active") {
    if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
    acceptCompletion(view);
    return true;
  }
  const { empty, head } = view.state.selection.main;
  return empty && /\S/.test(view.state.sliceDoc(Math.max(head - 1, 0), head)) && startCompletion(view);
}

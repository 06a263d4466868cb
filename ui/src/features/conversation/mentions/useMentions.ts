// Offers the workspace's files while `@path` is typed in a field.
import { useEffect, useId, useLayoutEffect, useRef, useState, type KeyboardEvent, type RefObject } from "react";
import { call } from "@/shared/api/backend";
import type { FileEntry } from "@/shared/api/bindings";
import { everyItem } from "@/shared/api/pages";
import { mentionAt, suggestionsFor, insertMention } from "./mention";

export type Mentions = ReturnType<typeof useMentions>;

export function useMentions(
  sessionId: string | null,
  field: RefObject<HTMLTextAreaElement | null>,
  text: string,
  setText: (text: string) => void,
) {
  const listId = useId();
  /**
   * The caret's distance from the end of the text, which typing does not change. Null while the field is not focused.
   */
  const [fromEnd, setFromEnd] = useState<number | null>(null);
  /** A dismissal and a moved highlight each apply only until the text changes. */
  const [dismissedAt, setDismissedAt] = useState<string>();
  const [moved, setMoved] = useState({ text: "", to: 0 });
  const nextCaret = useRef<number>(null);

  const mention = fromEnd === null || dismissedAt === text ? null : mentionAt(text, text.length - fromEnd);
  const entries = useFolder(sessionId, mention?.folder);
  const suggestions = mention ? suggestionsFor(mention.name, entries) : [];
  const active = moved.text === text ? moved.to : 0;

  useLayoutEffect(() => {
    if (nextCaret.current !== null) field.current?.setSelectionRange(nextCaret.current, nextCaret.current);
    nextCaret.current = null;
  }, [field, text]);

  function choose(entry: FileEntry) {
    if (!mention) return;
    const next = insertMention(text, mention, entry);
    nextCaret.current = next.caret;
    setFromEnd(next.text.length - next.caret);
    setText(next.text);
  }

  function handleKey({ key, shiftKey }: KeyboardEvent): boolean {
    const suggestion = suggestions[active];
    if (!suggestion || shiftKey) return false;
    const typedOut = !suggestion.is_dir && text.endsWith(`@${suggestion.path}`);
    if (key === "ArrowDown") setMoved({ text, to: (active + 1) % suggestions.length });
    else if (key === "ArrowUp") setMoved({ text, to: (active + suggestions.length - 1) % suggestions.length });
    else if (key === "Escape") setDismissedAt(text);
    else if (key === "Tab" || (key === "Enter" && !typedOut)) choose(suggestion);
    else return false;
    return true;
  }

  const trackCaret = ({ currentTarget: { value, selectionEnd } }: { currentTarget: HTMLTextAreaElement }) =>
    setFromEnd(value.length - selectionEnd);
  const fieldProps = {
    onSelect: trackCaret,
    onInput: trackCaret,
    onBlur: () => setFromEnd(null),
    "aria-controls": suggestions.length > 0 ? listId : undefined,
    "aria-activedescendant": suggestions.length > 0 ? `${listId}-${active}` : undefined,
  };
  return { listId, suggestions, active, choose, handleKey, fieldProps };
}

function useFolder(session_id: string | null, folder: string | undefined): FileEntry[] {
  const [read, setRead] = useState<{ key: string; entries: FileEntry[] }>();
  useEffect(() => {
    if (session_id === null || folder === undefined) return;
    let isActive = true;
    const keep = (entries: FileEntry[]) => isActive && setRead({ key: `${session_id}/${folder}`, entries });
    // What is typed need not be a folder, and then there is nothing to offer.
    everyItem((page) => call("list_files", { session_id, path: folder || null, ...page })).then(keep, () => keep([]));
    return () => {
      isActive = false;
    };
  }, [session_id, folder]);
  return read?.key === `${session_id}/${folder}` ? read.entries : [];
}

// Offers the workspace's files while `@path` is typed in a field.
import { useEffect, useId, useLayoutEffect, useRef, useState, type KeyboardEvent, type RefObject } from "react";
import { call } from "@/shared/api/backend";
import type { FileEntry } from "@/shared/api/bindings";
import { everyItem } from "@/shared/api/pages";
import { mentionAt, offersFor, written } from "./mention";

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
  const offers = mention ? offersFor(mention.name, entries) : [];
  const active = moved.text === text ? moved.to : 0;

  useLayoutEffect(() => {
    if (nextCaret.current !== null) field.current?.setSelectionRange(nextCaret.current, nextCaret.current);
    nextCaret.current = null;
  }, [field, text]);

  function choose(entry: FileEntry) {
    if (!mention) return;
    const next = written(text, mention, entry);
    nextCaret.current = next.caret;
    setFromEnd(next.text.length - next.caret);
    setText(next.text);
  }

  function takesKey({ key, shiftKey }: KeyboardEvent): boolean {
    const offer = offers[active];
    if (!offer || shiftKey) return false;
    const typedOut = !offer.is_dir && text.endsWith(`@${offer.path}`);
    if (key === "ArrowDown") setMoved({ text, to: (active + 1) % offers.length });
    else if (key === "ArrowUp") setMoved({ text, to: (active + offers.length - 1) % offers.length });
    else if (key === "Escape") setDismissedAt(text);
    else if (key === "Tab" || (key === "Enter" && !typedOut)) choose(offer);
    else return false;
    return true;
  }

  const follow = ({ currentTarget: { value, selectionEnd } }: { currentTarget: HTMLTextAreaElement }) =>
    setFromEnd(value.length - selectionEnd);
  const fieldProps = {
    onSelect: follow,
    onInput: follow,
    onBlur: () => setFromEnd(null),
    "aria-controls": offers.length > 0 ? listId : undefined,
    "aria-activedescendant": offers.length > 0 ? `${listId}-${active}` : undefined,
  };
  return { listId, offers, active, choose, takesKey, fieldProps };
}

function useFolder(session_id: string | null, folder: string | undefined): FileEntry[] {
  const [read, setRead] = useState<{ key: string; entries: FileEntry[] }>();
  useEffect(() => {
    if (session_id === null || folder === undefined) return;
    let wanted = true;
    const keep = (entries: FileEntry[]) => wanted && setRead({ key: `${session_id}/${folder}`, entries });
    // What is typed need not be a folder, and then there is nothing to offer.
    everyItem((page) => call("list_files", { session_id, path: folder || null, ...page })).then(keep, () => keep([]));
    return () => {
      wanted = false;
    };
  }, [session_id, folder]);
  return read?.key === `${session_id}/${folder}` ? read.entries : [];
}

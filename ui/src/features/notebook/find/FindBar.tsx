// The bar for finding and replacing text in the cells' sources.
import { CaseSensitive, ChevronDown, ChevronUp, Regex, WholeWord, X, type LucideIcon } from "lucide-react";
import { useEffect, useMemo, useRef, useState, type KeyboardEvent } from "react";
import { useEdits } from "@/entities/notebook/edits";
import { useEntries } from "@/entities/notebook/store";
import { IconButton } from "@/shared/design/IconButton";
import { usePane } from "@/shared/navigation/pane";
import { enqueue } from "../commandMode";
import { isKeyFor } from "../keys";
import { closeFind, goToMatch, replaceAll, replaceCurrent } from "./actions";
import "./find.css";
import { changeQuery, hitsIn, openFind, updateFind, useFind } from "./store";
import { strings } from "./strings";

/** Ctrl+F belongs to the notebook while its tab is the active one, unless a field or a dialog elsewhere has the focus. */
function useFindKey(sessionId: string) {
  const { isActive, isVisible } = usePane();
  useEffect(() => {
    if (!isActive || !isVisible) return;
    function onKey(event: globalThis.KeyboardEvent) {
      const focused = document.activeElement;
      const isElsewhere = !focused?.closest(".notebook") && focused?.closest("input, textarea, [contenteditable]");
      if (!isKeyFor("find", event) || isElsewhere || document.querySelector("dialog[open]")) return;
      // On a Mac, Ctrl+F moves the cursor, and the editor has handled it.
      if (event.defaultPrevented && focused?.closest(".cm-editor")) return;
      event.preventDefault();
      openFind(sessionId);
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [sessionId, isActive, isVisible]);
}

export function FindBar({ sessionId }: { sessionId: string }) {
  useFindKey(sessionId);
  return useFind(({ opening }) => opening !== null) && <OpenBar sessionId={sessionId} />;
}

function OpenBar({ sessionId }: { sessionId: string }) {
  const { opening, query, pattern, replacement, current } = useFind();
  const entries = useEntries((state) => state.entries);
  const edits = useEdits();
  const hits = useMemo(() => hitsIn(entries, pattern, query, edits), [entries, pattern, query, edits]);
  const [replaced, setReplaced] = useState<{ count: number; query: object }>();
  const bar = useRef<HTMLDivElement>(null);
  const field = useRef<HTMLInputElement>(null);

  useEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, [opening]);

  useEffect(() => {
    enqueue(sessionId, () => goToMatch(sessionId, 0));
  }, [sessionId, query]);

  useEffect(() => {
    const show = () =>
      bar.current?.closest(".notebook")?.querySelector(".code-mark.current")?.scrollIntoView({ block: "nearest" });
    show();
    // The rows around a far match get their heights only once they are drawn.
    const frame = requestAnimationFrame(show);
    return () => cancelAnimationFrame(frame);
  }, [current]);

  const step = (direction: -1 | 1) => enqueue(sessionId, () => goToMatch(sessionId, direction));
  const replaceOne = () => enqueue(sessionId, () => replaceCurrent(sessionId));
  const replaceEach = () => enqueue(sessionId, async () => setReplaced({ count: await replaceAll(sessionId), query }));
  const onEnter = (act: (event: KeyboardEvent) => void) => (event: KeyboardEvent) =>
    event.key === "Enter" && act(event);
  const option = (name: "matchesCase" | "isWholeWord" | "isRegex", icon: LucideIcon) => (
    <IconButton
      icon={icon}
      label={strings.options[name]}
      aria-pressed={query[name]}
      onClick={() => changeQuery(sessionId, { [name]: !query[name] })}
    />
  );

  function status(): string {
    if (query.text === "") return "";
    if (!pattern) return strings.faultyPattern;
    if (replaced?.query === query && current === null) return strings.replaced(replaced.count);
    const index = hits.findIndex(({ entryId, from }) => entryId === current?.entryId && from === current.from);
    return index < 0 ? strings.count(hits.length) : strings.position(index + 1, hits.length);
  }

  const hasNone = hits.length === 0;
  return (
    <div
      ref={bar}
      className="find-bar"
      role="search"
      aria-label={strings.title}
      onKeyDown={(event) => event.key === "Escape" && closeFind(sessionId)}
    >
      <input
        ref={field}
        className="input code"
        aria-label={strings.find}
        placeholder={strings.find}
        aria-invalid={query.text !== "" && !pattern}
        autoComplete="off"
        spellCheck={false}
        value={query.text}
        onChange={(event) => changeQuery(sessionId, { text: event.target.value })}
        onKeyDown={onEnter((event) => step(event.shiftKey ? -1 : 1))}
      />
      <input
        className="input code find-replacement"
        aria-label={strings.replaceWith}
        placeholder={strings.replaceWith}
        autoComplete="off"
        spellCheck={false}
        value={replacement}
        onChange={(event) => updateFind(sessionId, { replacement: event.target.value })}
        onKeyDown={onEnter(replaceOne)}
      />
      <div className="find-tools">
        {option("matchesCase", CaseSensitive)}
        {option("isWholeWord", WholeWord)}
        {option("isRegex", Regex)}
        <span className="spacer" />
        <IconButton icon={ChevronUp} label={strings.previous} disabled={hasNone} onClick={() => step(-1)} />
        <IconButton icon={ChevronDown} label={strings.next} disabled={hasNone} onClick={() => step(1)} />
        <IconButton icon={X} label={strings.close} onClick={() => closeFind(sessionId)} />
      </div>
      <div className="find-tools">
        <button className="button small" onClick={replaceOne}>
          {strings.replace}
        </button>
        <button className="button small" onClick={replaceEach}>
          {strings.replaceAll}
        </button>
        <span className="hint find-status truncate" role="status">
          {status()}
        </span>
      </div>
    </div>
  );
}

// One notebook entry: its source, its state and its outputs.
import { Play } from "lucide-react";
import { memo, useEffect, useRef, type FocusEvent, type KeyboardEvent, type MouseEvent } from "react";
import { CellState } from "@/entities/cell/CellState";
import { useCell } from "@/entities/cell/store";
import { strings as cellStrings } from "@/entities/cell/strings";
import { runOrRender, syntaxOf } from "@/entities/notebook/actions";
import { edit, saveEdits, useEdit } from "@/entities/notebook/edits";
import { select, useSelection } from "@/entities/notebook/store";
import { CellCards } from "@/features/files/history/Cards";
import { Note } from "@/features/outputs/Note";
import type { Entry } from "@/shared/api/bindings";
import { IconButton } from "@/shared/design/IconButton";
import { Code } from "@/shared/editor/Code";
import { Editor } from "@/shared/editor/Editor";
import { runInBackground } from "@/shared/state/notices";
import { split } from "./arranging";
import { CellNotes } from "./CellNotes";
import { perform } from "./commandMode";
import { useEarlierRun } from "./earlierRun";
import { EntryMenu } from "./EntryMenu";
import { EntryOutputs } from "./EntryOutputs";
import { keyReader } from "./keys";
import { useChangedInputs } from "./stale";
import { strings } from "./strings";
import { UndoneTag } from "./UndoneTag";

interface Props {
  sessionId: string;
  entry: Entry;
  first: boolean;
  last: boolean;
}

const actionOf = keyReader();

export const EntryView = memo(function EntryView({ sessionId, entry, first, last }: Props) {
  const id = entry.entry_id;
  const { cell, activity } = useCell(entry.cell, entry.activity);
  const code = useEdit(id) ?? cell.code;
  const selection = useSelection((selection) => (selection.id === id ? selection : undefined));
  const caret = selection?.caret;
  const earlier = useEarlierRun(sessionId, cell, activity);
  const lastRun = earlier?.cell ?? cell;
  const changed = useChangedInputs(id);
  const stale = changed !== undefined && activity === "idle";
  const box = useRef<HTMLElement>(null);
  const syntax = syntaxOf(cell);
  const label = strings.cell(cellStrings.syntax[syntax]);
  const typeset = cell.kind === "markdown" && !caret;

  useEffect(() => {
    if (!selection || selection.caret || box.current?.contains(document.activeElement)) return;
    box.current?.focus({ preventScroll: true });
    box.current?.scrollIntoView({ block: "nearest" });
  }, [selection]);

  // An editor that is taken off the page gets no blur event.
  const editing = caret !== undefined;
  useEffect(() => {
    if (!editing) return;
    return () => runInBackground(saveEdits(sessionId));
  }, [editing, sessionId]);

  function onKeyDown(event: KeyboardEvent) {
    const action = event.target === event.currentTarget ? actionOf(event.nativeEvent) : undefined;
    if (action === undefined) return;
    event.preventDefault();
    perform(sessionId, action);
  }

  function onFocus(event: FocusEvent) {
    if (event.target === event.currentTarget && (!selection || caret)) select(id);
  }

  function startEditing(event: MouseEvent) {
    // Do not start editing if the click selected text, which the user probably wants to copy.
    if (getSelection()?.isCollapsed !== false) select(id, { at: { x: event.clientX, y: event.clientY } });
  }

  const menu = <EntryMenu entry={entry} first={first} last={last} />;
  return (
    <article
      ref={box}
      className={typeset ? "entry note" : "entry"}
      tabIndex={0}
      aria-label={label}
      data-status={cell.status}
      data-source={cell.cell_id}
      data-activity={earlier?.activity === "running" ? "running" : activity}
      data-stale={stale}
      aria-current={selection !== undefined}
      data-editing={editing}
      onKeyDown={onKeyDown}
      onFocus={onFocus}
    >
      {typeset ? (
        <>
          <div onDoubleClick={() => select(id, { at: "end" })}>
            {code.trim() ? <Note text={code} entry={entry} /> : <p className="hint">{strings.emptyCell}</p>}
          </div>
          {menu}
          {earlier && <CellNotes cell={earlier.cell} />}
        </>
      ) : (
        <>
          <header>
            <IconButton
              icon={Play}
              label={strings.run}
              disabled={activity !== "idle"}
              onClick={() => runOrRender(entry, false)}
            />
            <span className="entry-syntax">{cellStrings.syntax[syntax]}</span>
            {cell.state_revision !== null && (
              <span title={strings.revision(cell.state_revision)}>[{cell.state_revision}]</span>
            )}
            {cell.origin === "agent" && <span className="tag">{strings.agent}</span>}
            <UndoneTag cellId={cell.cell_id} />
            {code !== lastRun.code && (earlier || cell.status !== null) && (
              <span className="tag skipped">{strings.edited}</span>
            )}
            {stale && (
              <span className="tag stale truncate" title={strings.staleHint(changed)}>
                {strings.stale(changed)}
              </span>
            )}
            <span className="spacer" />
            <CellState cell={cell} activity={activity} />
            {menu}
          </header>
          {caret ? (
            <Editor
              sessionId={sessionId}
              value={code}
              syntax={syntax}
              label={label}
              caret={caret}
              onChange={(text) => edit(sessionId, id, text)}
              onRun={(advance) => runOrRender(entry, advance)}
              onRunAndInsert={() => perform(sessionId, "runAndInsert")}
              onSplit={(above, below) => runInBackground(split(sessionId, entry, above, below))}
              onBlur={() => runInBackground(saveEdits(sessionId))}
              onEscape={() => select(id)}
            />
          ) : (
            <div className="entry-source" onClick={startEditing}>
              <Code code={code} syntax={syntax} />
            </div>
          )}
          <EntryOutputs entryId={id} cell={cell} earlier={earlier} />
          <CellCards cell={lastRun} />
          <CellNotes cell={lastRun} again={{ sessionId, onRun: () => runOrRender(entry, false) }} />
        </>
      )}
    </article>
  );
});

// The pane of cells, the agent's and the user's.
import { ChevronsRight, Ellipsis, NotebookPen, RotateCcw, Undo2 } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { runEntries, type Syntax } from "@/entities/notebook/actions";
import { areImported, loadEarlier, pagerOf, useEntries, useSelection } from "@/entities/notebook/store";
import { runInSession } from "@/entities/session/store";
import { KernelBar } from "@/features/kernels/KernelBar";
import { KernelNotices } from "@/features/kernels/KernelNotices";
import { LongFeed, type LongFeedHandle } from "@/shared/design/LongFeed";
import { Menu, MenuItem } from "@/shared/design/Menu";
import { runInBackground } from "@/shared/state/notices";
import { SessionScope, useOpenSessionId, useSessionId } from "@/shared/state/shownSessions";
import { restore } from "./arranging";
import { ConfirmRestart } from "./ConfirmRestart";
import { useDeleted } from "./deleted";
import { DeletedRun } from "./DeletedRun";
import { EntryView } from "./EntryView";
import "./notebook.css";
import { Prompt } from "./Prompt";
import { strings } from "./strings";

const ESTIMATED_ENTRY_PX = 130;

/** Without `sessionId`, it shows the open session's notebook. */
export function Notebook({ sessionId }: { sessionId?: string | null }) {
  const enclosing = useSessionId();
  return (
    <SessionScope sessionId={sessionId === undefined ? enclosing : sessionId}>
      <NotebookPane />
    </SessionScope>
  );
}

function NotebookPane() {
  const sessionId = useSessionId();
  const { entries, next, loaded } = useEntries();
  const [syntax, setSyntax] = useState<Syntax>("python");
  const keys = useMemo(() => entries.map((entry) => entry.entry_id), [entries]);
  const selectedId = useSelection((selection) => selection.id);
  const { target } = pagerOf(sessionId ?? "").revealer.useTarget();
  const feed = useRef<LongFeedHandle>(null);
  const language = syntax === "r" ? "r" : "python";
  const deleted = useDeleted(sessionId);
  const empty = entries.length === 0;
  // An imported notebook opens at its top. Any other opens at its end, where the work stopped.
  const startsAtTop = next === null && areImported(entries);
  return (
    <section className="pane notebook" aria-label={strings.pane}>
      <header className="pane-header">
        <KernelBar wanted={language} />
        <span className="spacer" />
        <button className="button quiet small run-all" disabled={empty} onClick={() => runEntries(null)}>
          <ChevronsRight />
          {strings.runAll}
        </button>
        <Menu label={strings.more} className="icon-button" trigger={<Ellipsis />}>
          <MenuItem
            icon={RotateCcw}
            label={strings.restartAndRun}
            detail={strings.restartDetail}
            disabled={empty}
            onSelect={() => runEntries(null, true)}
          />
          <MenuItem
            icon={Undo2}
            label={strings.keys.restore}
            disabled={deleted.length === 0}
            onSelect={() => runInSession(restore)}
          />
        </Menu>
      </header>
      <KernelNotices />
      {sessionId !== null && <DeletedRun sessionId={sessionId} />}
      {sessionId === null || empty || !loaded ? (
        <div className="pane-empty">{(loaded || sessionId === null) && <Empty />}</div>
      ) : (
        <div className="entries" onFocus={() => feed.current?.stopFollowing()}>
          <LongFeed
            key={sessionId}
            ref={feed}
            keys={keys}
            estimatedRowHeight={ESTIMATED_ENTRY_PX}
            fromTop={startsAtTop}
            pinnedKey={selectedId}
            target={target}
            onNearTop={() => runInBackground(loadEarlier(sessionId))}
          >
            {(index) => {
              const entry = entries[index];
              return (
                entry && (
                  <EntryView
                    sessionId={sessionId}
                    entry={entry}
                    first={index === 0}
                    last={index === entries.length - 1}
                  />
                )
              );
            }}
          </LongFeed>
        </div>
      )}
      <Prompt syntax={syntax} onSyntax={setSyntax} onRun={() => feed.current?.follow()} />
      {sessionId === useOpenSessionId() && <ConfirmRestart />}
    </section>
  );
}

function Empty() {
  return (
    <div className="notebook-empty">
      <NotebookPen />
      <h2>{strings.emptyTitle}</h2>
      <p>{strings.emptyText}</p>
    </div>
  );
}

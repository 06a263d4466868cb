// The pane of cells, the agent's and the user's.
import { ChevronsRight, Ellipsis, NotebookPen, RotateCcw } from "lucide-react";
import { useRef, useState } from "react";
import { Boundary } from "../design/Boundary";
import { Feed, type FeedHandle } from "../design/Feed";
import { Menu, MenuItem } from "../design/Menu";
import { KernelBar } from "../kernel/KernelBar";
import { KernelNotices } from "../kernel/KernelNotices";
import { useOpenId } from "../sessions/store";
import { attempt } from "../state/notices";
import { run, type Syntax } from "./actions";
import { EntryView } from "./EntryView";
import "./notebook.css";
import { Prompt } from "./Prompt";
import { loadEntries, useEntries } from "./store";
import { strings } from "./strings";

export function Notebook() {
  const openId = useOpenId();
  const { entries, next, loaded } = useEntries();
  const [syntax, setSyntax] = useState<Syntax>("python");
  const feed = useRef<FeedHandle>(null);
  const language = syntax === "r" ? "r" : "python";
  const empty = entries.length === 0;
  // A notebook that came from elsewhere is read from its start; one's own, from where the work stopped.
  const unread = entries.every(({ cell }) => cell.origin === "import");
  return (
    <section className="pane notebook" aria-label={strings.pane}>
      <header className="pane-header">
        <KernelBar wanted={language} />
        <span className="spacer" />
        <button className="button quiet small run-all" disabled={empty} onClick={() => run(null)}>
          <ChevronsRight />
          {strings.runAll}
        </button>
        <Menu label={strings.more} className="icon-button" trigger={<Ellipsis />}>
          <MenuItem
            icon={RotateCcw}
            label={strings.restartAndRun}
            detail={strings.restartDetail}
            disabled={empty}
            onSelect={() => run(null, true)}
          />
        </Menu>
      </header>
      <KernelNotices />
      {openId === null || empty || !loaded ? (
        <div className="pane-empty">{(loaded || openId === null) && <Empty />}</div>
      ) : (
        <Feed key={openId} ref={feed} fromTop={unread}>
          {next !== null && (
            <button
              className="button quiet"
              onClick={() => feed.current && attempt(feed.current.prepend(() => loadEntries(next)))}
            >
              {strings.earlier}
            </button>
          )}
          <div className="entries" onFocus={() => feed.current?.stay()}>
            {entries.map((entry, index) => (
              <Boundary key={entry.entry_id}>
                <EntryView sessionId={openId} entry={entry} first={index === 0} last={index === entries.length - 1} />
              </Boundary>
            ))}
          </div>
        </Feed>
      )}
      <Prompt syntax={syntax} onSyntax={setSyntax} onRun={() => feed.current?.follow()} />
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

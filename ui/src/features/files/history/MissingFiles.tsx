// The files that have a history but are no longer in the workspace.
import { useCallback, useState } from "react";
import { FileIcon } from "@/entities/file/FileIcon";
import { openFile } from "@/entities/file/openFile";
import type { Artifact } from "@/shared/api/bindings";
import { Dialog } from "@/shared/design/Dialog";
import { tabStopIfScrolling } from "@/shared/design/overflow";
import { formatBytes } from "@/shared/design/quantities";
import { Spinner } from "@/shared/design/Spinner";
import { useFetched } from "@/shared/forms/useFetched";
import { missingAmong } from "./presence";
import { readPage } from "./store";
import { strings } from "./strings";
import { latest } from "./versions";

const MAX_ROWS = 100;
const FILTER_FROM = 10;

interface Search {
  found: Artifact[];
  cursor: string | null;
}

/** Goes through one more page of versions. */
async function searchNextPage(sessionId: string, { found, cursor }: Search): Promise<Search> {
  const { items, next } = await readPage(sessionId, cursor);
  const gone = await missingAmong(
    sessionId,
    items.map(({ path }) => path),
  );
  return { found: latest([...found, ...items.filter(({ path }) => gone.has(path))]), cursor: next };
}

export function MissingFiles({ sessionId, onClose }: { sessionId: string; onClose: () => void }) {
  const [from, setFrom] = useState<Search>({ found: [], cursor: null });
  const [filter, setFilter] = useState("");
  const read = useCallback(() => searchNextPage(sessionId, from), [sessionId, from]);
  const { value, loading, failure } = useFetched(read, from);
  const found = value?.found ?? [];
  const matches = found.filter(({ path }) => path.toLowerCase().includes(filter.toLowerCase()));
  const none = value?.cursor === null ? strings.goneNone : strings.goneNoneYet;

  function show(path: string) {
    openFile(path, { view: "history" });
    onClose();
  }

  return (
    <Dialog title={strings.goneTitle} className="sheet gone-files" onClose={onClose}>
      <div ref={tabStopIfScrolling()} className="sheet-body">
        {failure}
        {value && <p className="hint">{found.length > 0 ? strings.goneLead : none}</p>}
        {found.length > FILTER_FROM && (
          <input
            className="input"
            aria-label={strings.filter}
            placeholder={strings.filter}
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
          />
        )}
        {matches.length > 0 && (
          <ul className="rows">
            {matches.slice(0, MAX_ROWS).map(({ path, size }) => (
              <li key={path}>
                <FileIcon path={path} />
                <span className="truncate spacer" title={path}>
                  {path}
                </span>
                <span className="hint">{formatBytes(size)}</span>
                <button className="button small" onClick={() => show(path)}>
                  {strings.history}
                </button>
              </li>
            ))}
            {matches.length > MAX_ROWS && <li className="hint">{strings.andMore(matches.length - MAX_ROWS)}</li>}
          </ul>
        )}
        {loading && <Spinner label={strings.looking} />}
        {!loading && value?.cursor && (
          <button className="link-button" onClick={() => setFrom(value)}>
            {strings.further}
          </button>
        )}
      </div>
    </Dialog>
  );
}

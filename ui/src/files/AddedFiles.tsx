// The files that have just arrived, under the names that they got.
import { Spinner } from "../design/Spinner";
import { FileIcon } from "./FileIcon";
import { useArrivals, useWorkspace } from "./store";
import { strings } from "./strings";

const MOST = 4;

export function AddedFiles() {
  const added = useWorkspace((workspace) => workspace.added);
  const copying = useArrivals((arrivals) => arrivals.copying > 0);
  if (added.length === 0 && !copying) return null;
  return (
    <div className="added-files" role="status">
      {added.slice(0, MOST).map((path, index) => (
        <span key={index} className="chip" title={path}>
          <FileIcon path={path} />
          <span className="truncate">{path}</span>
        </span>
      ))}
      {added.length > MOST && <span className="hint">{strings.andMore(added.length - MOST)}</span>}
      {copying && (
        <span className="chip">
          <Spinner label={strings.copying} />
          {strings.copying}
        </span>
      )}
    </div>
  );
}

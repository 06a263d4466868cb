// The figures and tables of a turn whose answer shows none itself.
import { useMemo, useState } from "react";
import { Figure } from "@/features/outputs/figures/Figure";
import { OneOutput } from "@/features/outputs/Outputs";
import { readInline } from "@/features/viewers/image/InlineImage";
import { useLoaded } from "@/features/viewers/Loaded";
import type { Artifact } from "@/shared/api/bindings";
import { ErrorBoundary } from "@/shared/design/ErrorBoundary";
import { useSessionId } from "@/shared/state/shownSessions";
import { strings } from "../strings";
import type { Result } from "./choose";

const INITIAL_COUNT = 4;

/** Of many results, the latest are shown first: the earlier ones tend to be trials. */
export function TurnResults({ figures, others }: { figures: Result[]; others: Result[] }) {
  const [count, setCount] = useState(INITIAL_COUNT);
  const shown = [...figures.slice(-count), ...others.slice(-count)];
  const remaining = figures.length + others.length - shown.length;
  if (shown.length === 0) return null;
  return (
    <div className="outputs turn-results" role="group" aria-label={strings.results}>
      {remaining > 0 && (
        <button className="link-button" onClick={() => setCount(count * 4)}>
          {strings.earlierResults(remaining)}
        </button>
      )}
      {shown.map((result) => (
        <ErrorBoundary key={result.key}>
          {"file" in result ? (
            <SavedFigure file={result.file} />
          ) : (
            <OneOutput cellId={result.cell.cell_id} index={result.index} output={result.output} />
          )}
        </ErrorBoundary>
      ))}
    </div>
  );
}

/** A file that cannot be shown here still has its card, and the viewer that it opens says why. */
function SavedFigure({ file: { path, version } }: { file: Artifact }) {
  const sessionId = useSessionId() ?? "";
  const source = useMemo(() => ({ sessionId, path, version, revision: 0 }), [sessionId, path, version]);
  const { value } = useLoaded(source, readInline);
  return value !== undefined && <Figure src={value} figure={{ path }} />;
}

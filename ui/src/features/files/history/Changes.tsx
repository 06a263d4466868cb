// Two versions of a file: the lines that differ, or the two side by side.
import { useCallback } from "react";
import { Viewer } from "@/features/viewers/Viewer";
import { call } from "@/shared/api/backend";
import type { Artifact } from "@/shared/api/bindings";
import { Callout } from "@/shared/design/Callout";
import { formatBytes } from "@/shared/design/quantities";
import { useFetched } from "@/shared/forms/useFetched";
import { strings } from "./strings";

const MAX_LINES = 3000;
const MAX_COLUMNS = 2000;
const KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "place", "\\": "place" };

export function Changes({ sessionId, pair }: { sessionId: string; pair: [Artifact, Artifact] }) {
  const [{ path, version: old }, { version: now }] = pair;
  const read = useCallback(
    () => call("compare_versions", { session_id: sessionId, path, old, new: now }),
    [sessionId, path, old, now],
  );
  const { value, failure } = useFetched(read, null);
  // An SVG is text, but its lines say little about the picture.
  const diff = /\.svg$/i.test(path) ? null : value?.diff;
  return (
    <section className="changes">
      <h4 className="eyebrow">{strings.changes(old, now)}</h4>
      {failure}
      {value?.is_same && <Callout tone="info">{strings.same}</Callout>}
      {value?.is_same === false && diff && <Diff text={diff} isCut={value.is_cut} />}
      {value?.is_same === false && !diff && (
        <div className="side-by-side">
          {pair.map(({ version, size }) => (
            <figure key={version}>
              <figcaption>
                {strings.version(version)} · {formatBytes(size)}
              </figcaption>
              <Viewer sessionId={sessionId} path={path} version={version} />
            </figure>
          ))}
        </div>
      )}
    </section>
  );
}

export function Diff({ text, isCut }: { text: string; isCut: boolean }) {
  const lines = text
    .replace(/^--- .*\n\+\+\+ .*\n/, "")
    .replace(/\n$/, "")
    .split("\n");
  const isClipped = lines.length > MAX_LINES || lines.some((line) => line.length > MAX_COLUMNS);
  return (
    <>
      <pre className="diff" tabIndex={0}>
        {lines.slice(0, MAX_LINES).map((line, index) => (
          <span key={index} className={KINDS[line.charAt(0)]}>
            {line.slice(0, MAX_COLUMNS) || " "}
          </span>
        ))}
      </pre>
      {(isCut || isClipped) && <p className="hint">{strings.diffCut}</p>}
    </>
  );
}

// A file's thumbnail, loaded when it first comes into view: an image, a table's first cells, or else an icon.
import { useEffect, useMemo, useState } from "react";
import { call } from "@/shared/api/backend";
import { isCurrent, MIB, type Source } from "./contents";
import { readImage, shrink } from "./image/images";
import { KindIcon } from "./KindIcon";
import { kindsOf } from "./kinds";
import { useLoaded } from "./Loaded";
import "./thumbnail.css";

const MAX_IMAGE_BYTES = 8 * MIB;
const MAX_PX = 480;
const ROWS = 5;
const COLUMNS = 4;

async function loadPreview(source: Source | null): Promise<{ src?: string; rows?: string[][] }> {
  if (!source) return {};
  const [kind] = kindsOf(source.path);
  if (kind === "image") return { src: shrink((await readImage(source, MAX_IMAGE_BYTES)).image, MAX_PX) };
  if (kind !== "table" || !(await isCurrent(source))) return {};
  const table = await call("preview_table", { session_id: source.sessionId, path: source.path, limit: ROWS });
  return { rows: [table.columns.map(({ name }) => name), ...table.rows].map((row) => row.slice(0, COLUMNS)) };
}

/** It fills its parent. A file that cannot be read keeps its icon: the viewer says why. */
export function Thumbnail({ sessionId, path, version }: { sessionId: string; path: string; version?: number | null }) {
  const [box, setBox] = useState<HTMLElement | null>(null);
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    if (!box || seen) return;
    const observer = new IntersectionObserver((entries) => setSeen(entries.some((entry) => entry.isIntersecting)));
    observer.observe(box);
    return () => observer.disconnect();
  }, [box, seen]);
  const source = useMemo(
    () => (seen ? { sessionId, path, version: version ?? undefined, revision: 0 } : null),
    [seen, sessionId, path, version],
  );
  const { src, rows } = useLoaded(source, loadPreview).value ?? {};

  return (
    <span ref={setBox} className="thumbnail" aria-hidden>
      {src && <img src={src} alt="" />}
      {rows && (
        <span className="thumbnail-cells">
          {rows.map((row, line) => (
            <span key={line}>
              {row.map((text, column) => (
                <span key={column}>{text}</span>
              ))}
            </span>
          ))}
        </span>
      )}
      {!src && !rows && <KindIcon path={path} />}
    </span>
  );
}

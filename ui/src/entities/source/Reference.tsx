// One source, as a line of a reference list.
import type { Source } from "@/shared/api/bindings";
import { Link } from "@/shared/markdown/Link";
import "./reference.css";
import { strings } from "./strings";

export function Reference({ source }: { source: Source }) {
  const { database, id, title, url, authors, year, container, retrieved_at } = source;
  const published = [strings.authors(authors), container, year].filter(Boolean).join(" · ");
  const where = database === "web" ? url : `${strings.database(database)} ${id}`;
  return (
    <span className="reference">
      <Link href={url}>{title || id}</Link>
      {published && <small>{published}</small>}
      <small>
        {where} · {strings.retrieved(retrieved_at)}
      </small>
    </span>
  );
}

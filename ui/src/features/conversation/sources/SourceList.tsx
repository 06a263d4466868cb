// The sources that an answer cites, listed under it.
import { Download } from "lucide-react";
import { useOpenSession } from "@/entities/session/store";
import { Reference } from "@/entities/source/Reference";
import { exportAs } from "@/features/exchange/exporting";
import type { Source } from "@/shared/api/bindings";
import { runInBackground } from "@/shared/state/notices";
import { anchorOf } from "./numbering";
import { strings } from "./strings";

export function SourceList({ turnId, sources }: { turnId: string; sources: Source[] }) {
  const session = useOpenSession();
  return (
    <section className="sources">
      <header>
        <h2 className="eyebrow">{strings.sources}</h2>
        {session && (
          <button className="button quiet small" onClick={() => runInBackground(exportAs("bibtex", session, turnId))}>
            <Download />
            {strings.export}
          </button>
        )}
      </header>
      <ol>
        {sources.map((source, index) => (
          <li key={index} id={anchorOf(turnId, index + 1)} tabIndex={-1}>
            <span className="source-number">{strings.number(index + 1)}</span>
            <Reference source={source} />
          </li>
        ))}
      </ol>
    </section>
  );
}

// The dialog that searches the text of all sessions.
import { useState } from "react";
import { useSessions } from "@/entities/session/store";
import { titleOf } from "@/entities/session/title";
import type { Hit } from "@/shared/api/bindings";
import { Finder, type Option } from "@/shared/design/Finder";
import { formatDay } from "@/shared/design/quantities";
import { closeOverlay } from "@/shared/navigation/overlays";
import { runInBackground } from "@/shared/state/notices";
import { goTo, useHits } from "./hits";
import "./search.css";
import { strings } from "./strings";

export function Search({ firstQuery }: { firstQuery: string }) {
  const [typed, setTyped] = useState(firstQuery);
  const query = typed.trim();
  const { found, readMore } = useHits(query);
  const stale = found.query !== query;
  const options: Option[] = found.hits.map((hit, index) => ({
    key: String(index),
    content: <HitView hit={hit} />,
    onChoose: () => runInBackground(goTo(hit)),
  }));
  if (found.next !== null) options.push({ key: "more", content: strings.more, onChoose: readMore, keepOpen: true });

  function status() {
    if (query === "") return strings.lead;
    if (stale) return options.length === 0 && strings.searching;
    return found.failure ?? (options.length === 0 && strings.nothing(query));
  }

  return (
    <Finder
      title={strings.title}
      hint={strings.hint}
      query={typed}
      options={options}
      status={status()}
      stale={stale}
      onQuery={setTyped}
      onClose={() => closeOverlay("search")}
    />
  );
}

function HitView({ hit }: { hit: Hit }) {
  const session = useSessions(({ sessions }) => sessions.find((candidate) => candidate.session_id === hit.session_id));
  const day = formatDay(hit.created_at);
  return (
    <div className="hit" data-kind={hit.kind}>
      <div className="hit-place">
        <strong className="truncate">{hit.session_name ?? titleOf(session)}</strong>
        <span className="tag">{strings.kinds[hit.kind]}</span>
        <span className="spacer" />
        <span>{day}</span>
      </div>
      <p>
        {hit.before}
        <mark>{hit.matched}</mark>
        {hit.after}
      </p>
    </div>
  );
}

// The records or pages that a step found, as links.
import { useState } from "react";
import { Link } from "@/shared/markdown/Link";
import type { Hit } from "./findings";
import "./sources.css";
import { strings } from "./strings";

const INITIAL_COUNT = 3;

export function Found({ hits }: { hits: Hit[] }) {
  const [whole, setWhole] = useState(hits.length <= INITIAL_COUNT + 1);
  if (hits.length === 0) return null;
  return (
    <ul className="found" aria-label={strings.found}>
      {(whole ? hits : hits.slice(0, INITIAL_COUNT)).map(({ title, url, note }, index) => (
        <li key={index}>
          <Link href={url}>{title}</Link>
          <small className="truncate">{note}</small>
        </li>
      ))}
      {!whole && (
        <li>
          <button className="link-button" onClick={() => setWhole(true)}>
            {strings.more(hits.length - INITIAL_COUNT)}
          </button>
        </li>
      )}
    </ul>
  );
}

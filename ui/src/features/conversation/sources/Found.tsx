// The records or pages that a step found, as links.
import { useMemo, useState } from "react";
import type { Message, ToolCall } from "@/shared/api/bindings";
import { Link } from "@/shared/markdown/Link";
import { unwrapCall } from "../steps";
import { findingsOf, type Hit } from "./findings";
import "./sources.css";
import { strings } from "./strings";

const INITIAL_COUNT = 3;

/** Null until the call has succeeded, and for a tool that finds nothing outside. */
export function useFindings(call: ToolCall, result: Message | undefined) {
  const { name } = unwrapCall(call.name, call.arguments);
  const answered = result && !result.is_error ? result.content : null;
  return useMemo(() => (answered === null ? null : findingsOf(name, answered)), [name, answered]);
}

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

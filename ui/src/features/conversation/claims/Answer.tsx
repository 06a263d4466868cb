// A turn's answer, with each number and identifier tied to where it came from.
import { createContext, use, useMemo, type ReactNode } from "react";
import type { Citation, Claim, Source, Turn } from "@/shared/api/bindings";
import { Markdown } from "@/shared/markdown/Markdown";
import { Cited } from "../sources/Cited";
import { sourcesOf } from "../sources/numbering";
import { SourceList } from "../sources/SourceList";
import { strings as sourceStrings } from "../sources/strings";
import "./claims.css";
import { ClaimView } from "./ClaimView";
import { strings } from "./strings";

type Traced = Pick<Turn, "turn_id" | "claims" | "citations">;

const TracingContext = createContext<Traced & { sources: Source[] }>({
  turn_id: "",
  claims: [],
  citations: [],
  sources: [],
});

const untracedOf = (all: (Claim | Citation)[]) => [
  ...new Set(all.filter((item) => !item.traced).map((item) => item.text)),
];

export function Answer({ answer, turn: { turn_id, claims, citations } }: { answer: string; turn: Traced }) {
  const marks = useMemo(() => {
    const points = [...answer];
    const trimmed = answer.length - answer.trimStart().length;
    const startOf = (offset: number) => points.slice(0, offset).join("").length - trimmed;
    return [...claims, ...citations].map(({ offset, text }) => ({ start: startOf(offset), text }));
  }, [answer, claims, citations]);
  const sources = sourcesOf(citations);
  const numbers = untracedOf(claims);
  const identifiers = untracedOf(citations);
  return (
    <TracingContext value={{ turn_id, claims, citations, sources }}>
      <Markdown text={answer.trim()} marks={marks} Marked={Marked} />
      {numbers.length > 0 && <p className="hint untraced-summary">{strings.summary(numbers)}</p>}
      {identifiers.length > 0 && <p className="hint untraced-summary">{sourceStrings.summary(identifiers)}</p>}
      {sources.length > 0 && <SourceList turnId={turn_id} sources={sources} />}
    </TracingContext>
  );
}

/**
 * `indices` count the claims, then the citations. A formula can hold several numbers, and is traced only if all of them
 * are.
 */
function Marked({ indices, children }: { indices: number[]; children: ReactNode }) {
  const { turn_id, claims, citations, sources } = use(TracingContext);
  const numbers = claims.filter((_, index) => indices.includes(index));
  const cited = citations.filter((_, index) => indices.includes(claims.length + index));
  const claim = numbers.find((candidate) => !candidate.traced) ?? numbers[0];
  const inner = claim ? <ClaimView claim={claim}>{children}</ClaimView> : children;
  if (cited.length === 0) return inner;
  return (
    <Cited turnId={turn_id} citations={cited} sources={sources}>
      {inner}
    </Cited>
  );
}

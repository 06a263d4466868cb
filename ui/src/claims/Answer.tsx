// A turn's answer, with each number tied to where it came from.
import { createContext, use, useMemo, type ReactNode } from "react";
import type { Claim } from "../api/bindings";
import { Markdown } from "../markdown/Markdown";
import "./claims.css";
import { ClaimView } from "./ClaimView";
import { strings } from "./strings";

const Claims = createContext<Claim[]>([]);

export function Answer({ answer, claims }: { answer: string; claims: Claim[] }) {
  const marks = useMemo(() => {
    const [points, trimmed] = [[...answer], answer.length - answer.trimStart().length];
    return claims.map(({ offset, text }) => ({ start: points.slice(0, offset).join("").length - trimmed, text }));
  }, [answer, claims]);
  const untraced = [...new Set(claims.filter((claim) => !claim.traced).map((claim) => claim.text))];
  return (
    <Claims value={claims}>
      <Markdown text={answer.trim()} marks={marks} Marked={Marked} />
      {untraced.length > 0 && <p className="hint untraced-summary">{strings.summary(untraced)}</p>}
    </Claims>
  );
}

/** A formula can hold several numbers, and is traced only if all are. */
function Marked({ indices, children }: { indices: number[]; children: ReactNode }) {
  const claims = use(Claims).filter((_, index) => indices.includes(index));
  const claim = claims.find((one) => !one.traced) ?? claims[0];
  return claim ? <ClaimView claim={claim}>{children}</ClaimView> : children;
}

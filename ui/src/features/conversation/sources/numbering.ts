// Numbers the sources of an answer, in the order that it first cites them.
import type { Citation, Source } from "@/shared/api/bindings";

/** A paper that two databases hold is one source. */
export const isSame = (a: Source, b: Source) =>
  (a.database === b.database && a.id === b.id) || (a.doi !== null && a.doi.toLowerCase() === b.doi?.toLowerCase());

export function sourcesOf(citations: Citation[]): Source[] {
  const cited = citations.toSorted((a, b) => a.offset - b.offset).flatMap(({ source }) => source ?? []);
  return cited.filter((source, index) => cited.findIndex((other) => isSame(source, other)) === index);
}

/** The id of a source's line in the list under an answer. */
export const anchorOf = (turnId: string, sourceNumber: number) => `source-${turnId}-${sourceNumber}`;

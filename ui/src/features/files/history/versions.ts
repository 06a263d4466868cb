// Sorts versions of files into what each turn and cell wrote.
import type { Artifact } from "@/shared/api/bindings";

export type Groups = ReadonlyMap<string, Artifact[]>;

export const jobOf = ({ provenance }: Artifact) => (provenance?.kind === "job" ? provenance.job_id : null);

/** Whether a cell or a tool wrote this version. A job's outputs do not count: they are shown with their job. */
export const isResult = (one: Artifact) => (one.source === "cell" || one.source === "tool") && jobOf(one) === null;

/** The highest version of each path, in the order that the paths first came. */
export function latest(versions: Artifact[]): Artifact[] {
  const byPath = new Map<string, Artifact>();
  for (const one of versions.toSorted((a, b) => a.created_at - b.created_at)) {
    if (one.version >= (byPath.get(one.path)?.version ?? 0)) byPath.set(one.path, one);
  }
  return [...byPath.values()];
}

/** A group that gains nothing stays the same array, so that its cards are not drawn again. */
export function grouped(groups: Groups, versions: Artifact[], keyOf: (one: Artifact) => string | null): Groups {
  const grown = new Map<string, Artifact[]>();
  for (const one of versions) {
    const key = keyOf(one);
    if (key === null) continue;
    if (!grown.has(key)) grown.set(key, [...(groups.get(key) ?? [])]);
    grown.get(key)?.push(one);
  }
  return new Map([...groups, ...grown]);
}

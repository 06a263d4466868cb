// Sorts versions of files into what each turn and cell wrote.
import type { Artifact } from "@/shared/api/bindings";

export type Groups = ReadonlyMap<string, Artifact[]>;

export const jobOf = ({ provenance }: Artifact) => (provenance?.kind === "job" ? provenance.job_id : null);

/** Whether a cell or a tool wrote this version. A job's outputs do not count: they are shown with their job. */
export const isResult = (artifact: Artifact) =>
  (artifact.source === "cell" || artifact.source === "tool") && jobOf(artifact) === null;

/** The highest version of each path, in the order that the paths first came. */
export function latest(versions: Artifact[]): Artifact[] {
  const byPath = new Map<string, Artifact>();
  for (const artifact of versions.toSorted((a, b) => a.created_at - b.created_at)) {
    if (artifact.version >= (byPath.get(artifact.path)?.version ?? 0)) byPath.set(artifact.path, artifact);
  }
  return [...byPath.values()];
}

/** A group that gains nothing stays the same array, so that its cards are not drawn again. */
export function grouped(groups: Groups, versions: Artifact[], keyOf: (artifact: Artifact) => string | null): Groups {
  const grown = new Map<string, Artifact[]>();
  for (const artifact of versions) {
    const key = keyOf(artifact);
    if (key === null) continue;
    if (!grown.has(key)) grown.set(key, [...(groups.get(key) ?? [])]);
    grown.get(key)?.push(artifact);
  }
  return new Map([...groups, ...grown]);
}

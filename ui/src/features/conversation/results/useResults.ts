// A turn's results, from its cells and the files that it wrote.
import { useMemo } from "react";
import { useCells } from "@/entities/cell/store";
import { useSession } from "@/entities/notebook/session";
import { useWritten } from "@/features/files/history/store";
import { isResult, latest } from "@/features/files/history/versions";
import { notebookFolder } from "@/features/outputs/folders";
import type { Exchange } from "@/shared/api/bindings";
import { chooseResults } from "./choose";

export function useResults({ turn, cells: stored, artifacts }: Exchange) {
  const cells = useCells(stored);
  const since = useWritten(({ byTurn }) => byTurn.get(turn.turn_id));
  const cellFolder = notebookFolder(useSession());
  const versions = useMemo(() => [...artifacts.filter(isResult), ...(since ?? [])], [artifacts, since]);
  const imageVersions = useMemo(
    () => new Map(latest(versions).flatMap(({ path, version, is_kept }) => (is_kept ? [[path, version]] : []))),
    [versions],
  );
  const results = useMemo(() => chooseResults(turn, cells, versions, cellFolder), [turn, cells, versions, cellFolder]);
  return { ...results, imageVersions };
}

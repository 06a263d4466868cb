// The badge with the result of reproducing a version, and the button that starts a reproduction.
import { Repeat2 } from "lucide-react";
import { openFile } from "@/entities/file/openFile";
import { nameOf } from "@/entities/file/paths";
import type { Artifact, Verdict } from "@/shared/api/bindings";
import { IconButton } from "@/shared/design/IconButton";
import { Spinner } from "@/shared/design/Spinner";
import { runInBackground } from "@/shared/state/notices";
import "./reproduce.css";
import { isReplayOf, reproduce, useReplays, useReproduction } from "./store";
import { strings } from "./strings";

const TONES: Record<Verdict, string> = { identical: "", close: "", differs: "interrupted", failed: "error" };

export function ReproductionBadge({ artifact }: { artifact: Artifact }) {
  const verdict = useReproduction(artifact)?.verdict;
  if (!verdict) return null;
  return (
    <span className={`tag verdict ${TONES[verdict]}`} title={strings.meanings[verdict]}>
      <Repeat2 />
      {strings.verdicts[verdict]}
    </span>
  );
}

/** The history opens too, since the progress and the findings are shown there. */
export function ReproduceButton({ sessionId, artifact }: { sessionId: string; artifact: Artifact }) {
  const busy = useReplays((all) => sessionId in all);
  const isReplaying = useReplays((all) => isReplayOf(all[sessionId], artifact));
  const { path, version, cell_id } = artifact;
  if (cell_id === null) return null;
  if (isReplaying) {
    return (
      <span className="icon-button">
        <Spinner label={strings.replaying(nameOf(path))} />
      </span>
    );
  }
  function start() {
    openFile(path, { view: "history", version });
    runInBackground(reproduce(sessionId, artifact));
  }
  return <IconButton icon={Repeat2} label={strings.reproduceOne(nameOf(path))} disabled={busy} onClick={start} />;
}

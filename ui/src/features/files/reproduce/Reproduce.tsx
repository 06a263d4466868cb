// Reproducing one version of a file: what it takes, how it goes, and what it found.
import { FolderOutput, Repeat2 } from "lucide-react";
import { useCallback, useState } from "react";
import { nameOf } from "@/entities/file/paths";
import { call } from "@/shared/api/backend";
import type { Artifact, Reproduction, ScriptContents } from "@/shared/api/bindings";
import { Callout } from "@/shared/design/Callout";
import { TaskProgress } from "@/shared/design/TaskProgress";
import { useFetched } from "@/shared/forms/useFetched";
import { runInBackground } from "@/shared/state/notices";
import { Diff } from "../history/Changes";
import "./reproduce.css";
import { ScriptDialog } from "./ScriptDialog";
import {
  cancelReplay,
  checkScript,
  exportSlice,
  isReplayOf,
  reproduce,
  TONES,
  useReplays,
  useReproduction,
  type Replay,
} from "./store";
import { strings } from "./strings";

export function Reproduce({ sessionId, artifact }: { sessionId: string; artifact: Artifact }) {
  const { path, version } = artifact;
  const read = useCallback(
    () => call("get_slice", { session_id: sessionId, path, version }),
    [sessionId, path, version],
  );
  const { value: slice, failure } = useFetched(read, null);
  const replay = useReplays((all) => all[sessionId]);
  const found = useReproduction(artifact);
  const [script, setScript] = useState<ScriptContents>();

  function saveScript() {
    setScript(undefined);
    runInBackground(exportSlice(sessionId, artifact));
  }

  return (
    <section className="reproduce" aria-label={strings.title}>
      <header>
        <p className="hint spacer">{slice && strings.slice(slice)}</p>
        <button
          className="button small"
          disabled={!slice || replay !== undefined}
          onClick={() => runInBackground(reproduce(sessionId, artifact))}
        >
          <Repeat2 />
          {strings.reproduce}
        </button>
        <button
          className="button small quiet"
          title={strings.exportHint}
          disabled={!slice || replay !== undefined}
          onClick={() => runInBackground(checkScript(sessionId, artifact).then(setScript))}
        >
          <FolderOutput />
          {strings.export}
        </button>
      </header>
      {failure}
      {replay && <Progress sessionId={sessionId} replay={replay} />}
      {found && !isReplayOf(replay, artifact) && <Findings found={found} />}
      {script && <ScriptDialog contents={script} onSave={saveScript} onClose={() => setScript(undefined)} />}
    </section>
  );
}

function Progress({ sessionId, replay: { path, progress, isCancelled } }: { sessionId: string; replay: Replay }) {
  return (
    <TaskProgress
      title={strings.replaying(nameOf(path))}
      detail={
        progress ? strings.progress(progress.done_cells, progress.total_cells, progress.expected_ms) : strings.preparing
      }
      part={progress?.done_cells ?? 0}
      whole={progress?.total_cells ?? null}
    >
      <button className="button small" disabled={isCancelled} onClick={() => runInBackground(cancelReplay(sessionId))}>
        {strings.cancel}
      </button>
    </TaskProgress>
  );
}

function Findings({ found: { verdict, notes, diff, checked_at, cell_ids } }: { found: Reproduction }) {
  return (
    <>
      <Callout tone={TONES[verdict]}>
        <strong>{strings.meanings[verdict]}</strong>
        {notes.map((note, index) => (
          <p key={index}>{note}</p>
        ))}
        <p className="hint">{strings.checked(checked_at, cell_ids.length)}</p>
      </Callout>
      {diff && (
        <div>
          <h4 className="eyebrow">{strings.diff}</h4>
          <Diff text={diff} isCut={false} />
        </div>
      )}
    </>
  );
}

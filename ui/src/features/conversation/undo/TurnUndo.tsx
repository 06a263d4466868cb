// A turn's undo, redo and fork buttons, and the notes on what its last undo did not revert.
import { GitFork, Redo2, Undo2 } from "lucide-react";
import { useOpenId } from "@/entities/session/store";
import { useHistory } from "@/entities/turn/store";
import { fork, revertUnattributed, rewind, useBranchOperation } from "@/entities/turn/undo";
import type { Turn } from "@/shared/api/bindings";
import { Callout } from "@/shared/design/Callout";
import { IconButton } from "@/shared/design/IconButton";
import { Spinner } from "@/shared/design/Spinner";
import { nextSteps } from "./steps";
import { strings } from "./strings";

const MAX_IN_HINT = 100;

function useStep({ turn_id }: Turn) {
  return useHistory(({ exchanges }) => {
    const { undo, redo } = nextSteps(exchanges.map(({ turn }) => turn));
    if (turn_id === undo) return "undo";
    return turn_id === redo ? "redo" : null;
  });
}

export function UndoButtons({ turn }: { turn: Turn }) {
  const sessionId = useOpenId();
  const step = useStep(turn);
  const doing = useBranchOperation((all) => all[sessionId ?? ""]);
  if (sessionId === null) return null;
  const busy = doing !== undefined;
  return (
    <>
      <IconButton
        icon={GitFork}
        label={strings.forkBefore}
        disabled={busy}
        onClick={() => fork(sessionId, turn.turn_id)}
      />
      {step === "undo" && (
        <button
          className="button small quiet"
          title={turn.undo?.files_only ? strings.undoFilesHint : strings.undoHint}
          disabled={busy}
          onClick={() => rewind(sessionId, "undo_turn")}
        >
          <Undo2 />
          {strings.undo}
        </button>
      )}
      {step === "redo" && (
        <button
          className="button small quiet"
          title={strings.redoHint}
          disabled={busy}
          onClick={() => rewind(sessionId, "redo_turn")}
        >
          <Redo2 />
          {strings.redo}
        </button>
      )}
      {step !== null && doing === "rewinding" && <Spinner label={strings.working} />}
    </>
  );
}

export function UndoNotes({ turn }: { turn: Turn }) {
  const step = useStep(turn);
  if (!turn.undo) return null;
  const { is_undone, is_final, files_only, notes, unattributed } = turn.undo;
  const limit = files_only !== null && (step !== null || is_undone);
  if (!is_undone && !limit && notes.length === 0) return null;
  return (
    <div className="undo-notes">
      <Callout tone="info" action={unattributed && !is_final && <RevertToo turn={turn} paths={unattributed} />}>
        {is_undone && <strong>{strings.undone}</strong>}
        {limit && (
          <p>
            {strings.filesOnly} {files_only}
          </p>
        )}
        {notes.map((note, index) => (
          <p key={index}>{note}</p>
        ))}
      </Callout>
    </div>
  );
}

function RevertToo({ turn, paths }: { turn: Turn; paths: string[] }) {
  const sessionId = useOpenId();
  const busy = useBranchOperation((all) => (sessionId ?? "") in all);
  if (sessionId === null) return null;
  return (
    <button
      className="button small"
      title={[strings.revertTooHint, ...paths.slice(0, MAX_IN_HINT)].join("\n")}
      disabled={busy}
      onClick={() => revertUnattributed(sessionId, turn.turn_id)}
    >
      <Undo2 />
      {strings.revertToo(paths.length)}
    </button>
  );
}

// Covers the window while a quit waits for variables to be saved.
import { useEffect, useState } from "react";
import { useSessions } from "@/entities/session/store";
import { titleOf } from "@/entities/session/title";
import { shell } from "@/shared/api/backend";
import { Spinner } from "@/shared/design/Spinner";
import { runInBackground } from "@/shared/state/notices";
import "./sleep.css";
import { useTransfers } from "./store";
import { strings } from "./strings";
import { TransferProgress } from "./TransferProgress";

/** The dialog appears only after this delay, by which most quits have finished. */
const SHOW_AFTER_MS = 500;

export function Quitting() {
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    if (shell) runInBackground(shell.watchQuit(() => setTimeout(() => setSlow(true), SHOW_AFTER_MS)));
  }, []);
  return isSlow && <Saves />;
}

/** A quit cannot be taken back, so the dialog cannot be closed. */
function keepOpen(dialog: HTMLDialogElement | null) {
  if (dialog?.open !== false) return;
  dialog.showModal();
  // Focus the dialog and not its Skip button, which a stray key would press.
  dialog.focus();
}

function Saves() {
  const saves = Object.entries(useTransfers());
  const sessions = useSessions((state) => state.sessions);
  return (
    <dialog
      ref={keepOpen}
      className="quitting"
      tabIndex={-1}
      aria-label={strings.quitting}
      onClose={(event) => keepOpen(event.currentTarget)}
    >
      <header>
        <h2>{strings.quitting}</h2>
      </header>
      <div className="quitting-saves">
        <p className="hint">{strings.quittingText}</p>
        {saves.map(([key, progress]) => (
          <TransferProgress
            key={key}
            progress={progress}
            owner={titleOf(sessions.find((session) => session.session_id === progress.session_id))}
          />
        ))}
        {saves.length === 0 && (
          <p className="job">
            <Spinner label={strings.closing} />
            {strings.closing}
          </p>
        )}
      </div>
    </dialog>
  );
}

// Offers the last backup after a damaged store was set aside. Closing it leaves the choice for the next start.
import { useEffect, useState } from "react";
import { loadSessions, openLastSession } from "@/entities/session/store";
import { call, shell } from "@/shared/api/backend";
import type { StoreStatus } from "@/shared/api/bindings";
import { messageOf } from "@/shared/api/refusal";
import { Callout } from "@/shared/design/Callout";
import { Dialog } from "@/shared/design/Dialog";
import { formatDateTime } from "@/shared/design/quantities";
import { runInBackground } from "@/shared/state/notices";
import { loadPersisted } from "@/shared/state/persisted";
import "./rescue.css";
import { strings } from "./strings";

type Choice = "restore_backup" | "decline_backup";

export function StoreRecoveryDialog() {
  const [status, setStatus] = useState<StoreStatus | null>(null);
  const [chosen, setChosen] = useState<Choice | null>(null);
  const [failure, setFailure] = useState<string | null>(null);
  useEffect(() => {
    runInBackground(call("store_status", {}).then(setStatus));
  }, []);
  if (status === null || status.set_aside === null) return null;
  const { set_aside: folder, backup_made_at: madeAt } = status;
  const reveal = shell?.reveal;

  async function choose(choice: Choice) {
    setChosen(choice);
    setFailure(null);
    try {
      const next = await call(choice, {});
      await Promise.all([loadSessions(), loadPersisted()]);
      await openLastSession();
      setStatus(next);
    } catch (error) {
      setFailure(messageOf(error));
    }
    setChosen(null);
  }

  return (
    <Dialog title={strings.title} className="confirm rescue" onClose={() => setStatus(null)}>
      <div className="rescue-body">
        <p>{strings.setAside}</p>
        <p>
          {madeAt === null ? strings.noBackup : strings.backup(formatDateTime(madeAt))} {strings.recovered}
        </p>
        {!reveal && (
          <p>
            <code>{folder}</code>
          </p>
        )}
        {failure !== null && <Callout tone="error">{failure}</Callout>}
      </div>
      <footer className="actions">
        {reveal && (
          <button className="button rescue-show" onClick={() => runInBackground(reveal(folder))}>
            {strings.show}
          </button>
        )}
        <button className="button" disabled={chosen !== null} onClick={() => void choose("decline_backup")}>
          {madeAt === null ? strings.goOn : strings.decline}
        </button>
        {madeAt !== null && (
          <button className="button primary" disabled={chosen !== null} onClick={() => void choose("restore_backup")}>
            {chosen === "restore_backup" ? strings.restoring : strings.restore}
          </button>
        )}
      </footer>
    </Dialog>
  );
}

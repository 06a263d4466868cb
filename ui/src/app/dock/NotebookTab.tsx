// A notebook in its tab. Working in it makes its session the open one.
import { useNotebookFile } from "@/entities/session/notebookFiles";
import { titleOf } from "@/entities/session/title";
import { useSessions } from "@/entities/session/store";
import { findSession } from "@/entities/session/workspaces";
import { PermissionCard } from "@/features/conversation/permissions/Permissions";
import { Notebook } from "@/features/notebook/Notebook";
import { openSessionInPlace } from "./following";
import { strings } from "./strings";

interface Props {
  sessionId: string | null;
}

/** A notebook that is no file needs its session's name only where the workspace has several sessions. */
export function notebookTitle({ sessionId }: Props): string {
  const session = findSession(sessionId);
  const isShared = useSessions
    .getState()
    .sessions.some((other) => other !== session && other.workspace === session?.workspace);
  const hasTitle = (session?.name ?? session?.opening ?? null) !== null;
  return session?.notebook_path || (isShared && hasTitle) ? titleOf(session) : strings.tabs.notebook;
}

export function NotebookTab({ sessionId }: Props) {
  useNotebookFile(sessionId);
  const open = () => sessionId !== null && openSessionInPlace(sessionId);
  return (
    <div className="notebook-tab" onPointerDownCapture={open} onFocusCapture={open}>
      <Notebook sessionId={sessionId} PermissionCard={PermissionCard} />
    </div>
  );
}

// Offers to make an imported notebook's original folder its workspace, so that its relative paths find its data.
import { X } from "lucide-react";
import { systemName } from "@/entities/file/paths";
import { useHasFiles } from "@/entities/file/store";
import { useOpenSession } from "@/entities/session/store";
import { call } from "@/shared/api/backend";
import { Callout } from "@/shared/design/Callout";
import { IconButton } from "@/shared/design/IconButton";
import { without } from "@/shared/state/collections";
import { runInBackground } from "@/shared/state/notices";
import { useNotebookFolders } from "./opening";
import { strings } from "./strings";

export function NotebookFolder() {
  const session = useOpenSession();
  const path = useNotebookFolders((all) => all[session?.session_id ?? ""]);
  // Files that are already in the workspace would be left behind.
  if (useHasFiles() || !session || session.in_place || path === undefined) return null;
  const { session_id } = session;
  const dismiss = () => useNotebookFolders.setState((all) => without(all, session_id), true);
  const accept = () => runInBackground(call("set_workspace", { session_id, path }).then(dismiss));
  return (
    <Callout tone="info" action={<IconButton icon={X} label={strings.dismiss} onClick={dismiss} />}>
      {strings.withoutData}
      <div className="callout-actions">
        <button className="button small" title={path} onClick={accept}>
          {strings.workIn(systemName(path) || path)}
        </button>
      </div>
    </Callout>
  );
}

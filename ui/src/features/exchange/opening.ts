// Opens folders, notebooks and packages as sessions.
import { create } from "zustand";
import { systemName } from "@/entities/file/paths";
import { addAndOpenSession, useSessions } from "@/entities/session/store";
import { call, shell } from "@/shared/api/backend";
import type { ChosenFiles } from "@/shared/api/platform";
import { showTab } from "@/shared/navigation/tabs";
import { showError } from "@/shared/state/notices";
import { persistedStore } from "@/shared/state/persisted";
import { isPackage } from "./drops/intent";

/** How many imports are under way. */
export const useOpening = create<number>(() => 0);

/** For each session made from a notebook, the folder that the notebook lay in. */
export const useNotebookFolders = persistedStore<string>("notebook-folders", (sessionId) => sessionId);

/** New sessions go into the open session's project, so that work opened from a private project stays private. */
function openProjectId() {
  const { sessions, openId } = useSessions.getState();
  return sessions.find((session) => session.session_id === openId)?.project_id;
}

export async function openInPlace(workspace: string) {
  const name = systemName(workspace) || null;
  addAndOpenSession(await call("create_session", { workspace, name, project_id: openProjectId() }));
}

/** A file that fails to import does not stop the others. */
export async function openAsSessions(files: ChosenFiles) {
  if (files.names.length === 0) return;
  const project_id = openProjectId();
  useOpening.setState((count) => count + 1, true);
  try {
    await files.withPaths((paths) => importEach(paths, project_id));
  } finally {
    useOpening.setState((count) => count - 1, true);
  }
}

async function importEach(paths: string[], project_id: string | undefined) {
  for (const path of paths) {
    await call(isPackage(path) ? "import_session" : "import_notebook", { path, project_id }).then((session) => {
      // An uploaded notebook has no folder of its own on the server.
      if (shell && !isPackage(path)) {
        useNotebookFolders.setState({ [session.session_id]: path.replace(/[^\\/]*$/, "") });
      }
      addAndOpenSession(session);
      showTab("notebook");
    }, showError);
  }
}

// What the user does to the workspace's files.
import { closeFile, openFile, updateOpenFile, useOpenFile } from "@/entities/file/openFile";
import { folderOf, inFolder, isWithin, systemPath } from "@/entities/file/paths";
import { followRename } from "@/entities/file/persistedFileStore";
import { closeFolder, refreshSoon } from "@/entities/file/store";
import { draftPathsWithin, setDraft } from "@/features/viewers/text/drafts";
import { call, shell } from "@/shared/api/backend";
import type { Session } from "@/shared/api/bindings";
import { strings } from "./strings";

export const revealFile = async ({ workspace }: Session, path: string) => shell?.reveal(systemPath(workspace, path));

/** Uses `paste_file`, because that never overwrites. */
export async function createFile(session_id: string, name: string) {
  const { files } = await call("paste_file", { session_id, name, base64: "" });
  refreshSoon();
  for (const path of files) openFile(path);
}

export async function renameFile(session_id: string, path: string, name: string) {
  const to = inFolder(folderOf(path), name);
  const moved = draftPathsWithin(session_id, path).map((draftPath) => to + draftPath.slice(path.length));
  const taken = draftPathsWithin(session_id, to).find((draftPath) => moved.includes(draftPath));
  if (taken !== undefined) throw new Error(strings.nameHasEdits(taken));
  await call("rename_file", { session_id, path, to });
  followRename(session_id, path, to);
  const shown = useOpenFile.getState().file?.path;
  if (shown !== undefined && isWithin(shown, path)) {
    updateOpenFile({ path: to + shown.slice(path.length), version: undefined });
  }
  closeFolder(path);
  refreshSoon();
}

/** Also discards unsaved edits, so the caller must first ask the user if there are any. */
export async function trashFile(session_id: string, path: string) {
  await call("trash_file", { session_id, path });
  for (const edited of draftPathsWithin(session_id, path)) setDraft({ sessionId: session_id, path: edited }, null);
  const shown = useOpenFile.getState().file?.path;
  if (shown !== undefined && isWithin(shown, path)) closeFile();
  closeFolder(path);
  refreshSoon();
}

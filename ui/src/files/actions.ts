// What the user does to the workspace's files.
import { call, reveal } from "../api/backend";
import type { Session } from "../api/bindings";
import { closeFile, openFile, turnTo, useOpened } from "./opened";
import { folderOf, inFolder, isWithin, systemPath } from "./paths";
import { closeFolder, refreshSoon } from "./store";

export const revealFile = ({ workspace }: Session, path: string) => reveal(systemPath(workspace, path));

/** As a paste, because that never overwrites. */
export async function createFile(session_id: string, name: string) {
  const { files } = await call("paste_file", { session_id, name, base64: "" });
  refreshSoon();
  for (const path of files) openFile(path);
}

export async function renameFile(session_id: string, path: string, name: string) {
  const to = inFolder(folderOf(path), name);
  await call("rename_file", { session_id, path, to });
  const shown = useOpened.getState().file?.path;
  if (shown !== undefined && isWithin(shown, path)) turnTo({ path: to + shown.slice(path.length), version: undefined });
  closeFolder(path);
  refreshSoon();
}

export async function trashFile(session_id: string, path: string) {
  await call("trash_file", { session_id, path });
  const shown = useOpened.getState().file?.path;
  if (shown !== undefined && isWithin(shown, path)) closeFile();
  closeFolder(path);
  refreshSoon();
}

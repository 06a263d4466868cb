// Where a session's notebook and the files that its outputs name lie in the workspace.
import { folderOf, WORKSPACE_ROOT } from "@/entities/file/paths";
import type { Session } from "@/shared/api/bindings";

const withSlashes = (path: string) => path.replace(/^\\\\\?\\/, "").replaceAll("\\", "/");

export const isAbsolute = (path: string) => /^(?:[a-z]:)?[\\/]/i.test(path);

/** The workspace path of an absolute one. Null if it lies outside. */
export function inWorkspace(workspace: string, absolute: string): string | null {
  const root = withSlashes(workspace).replace(/\/?$/, "/");
  const path = withSlashes(absolute);
  return path.startsWith(root) ? path.slice(root.length) : null;
}

/** The folder in which the session's cells run, and from which its Markdown names files. */
export function notebookFolder(session: Session | undefined): string {
  const file = session?.notebook_path ? inWorkspace(session.workspace, session.notebook_path) : null;
  return file === null ? WORKSPACE_ROOT : folderOf(file);
}

// Paths in the workspace, which have `/` between their parts on every system.

export const WORKSPACE_ROOT = "";

export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path: string) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));
export const inFolder = (folder: string, name: string) => (folder === WORKSPACE_ROOT ? name : `${folder}/${name}`);
export const isWithin = (path: string, folder: string) => path === folder || path.startsWith(`${folder}/`);

/** The last component of a native path. */
export const systemName = (path: string) => path.split(/[\\/]/).findLast(Boolean) ?? "";

/** The native path of a workspace file. Windows' extended-length paths do not accept `/`. */
export const systemPath = (workspace: string, path: string) =>
  [workspace, ...path.split("/").filter(Boolean)].join(workspace.startsWith("/") ? "/" : "\\");

const withSlashes = (path: string) =>
  path.startsWith("/") ? path : path.replace(/^\\\\\?\\/, "").replaceAll("\\", "/");

/** The workspace path of a native one. Undefined if it lies outside the workspace. */
export function relativePath(workspace: string, path: string): string | undefined {
  const prefix = withSlashes(workspace).replace(/\/?$/, "/");
  const whole = withSlashes(path);
  return whole.startsWith(prefix) ? whole.slice(prefix.length) : undefined;
}

/** The folder of a native path. */
export const systemFolder = (path: string) => path.replace(/(?<=[^\\/:])[\\/][^\\/]*$|[^\\/]*$/, "");

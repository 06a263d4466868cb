// Which files are still in the workspace.
import { folderOf } from "@/entities/file/paths";
import { call } from "@/shared/api/backend";
import { isRefusal } from "@/shared/api/refusal";

export const isMissing = (session_id: string, path: string): Promise<boolean> =>
  call("read_bytes", { session_id, path, limit: 1 }).then(
    () => false,
    (error: unknown) => isRefusal(error, "not_found"),
  );

/** Lists each folder once, which finds most paths. The rest are checked one by one. */
export async function missingAmong(session_id: string, paths: string[]): Promise<Set<string>> {
  const unseen = new Set(paths);
  for (const folder of new Set(paths.map(folderOf))) {
    const page = await call("list_files", { session_id, path: folder || null, limit: 1000 }).catch(() => null);
    for (const { path } of page?.items ?? []) unseen.delete(path);
  }
  for (const path of unseen) if (!(await isMissing(session_id, path))) unseen.delete(path);
  return unseen;
}

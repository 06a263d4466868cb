// Gathers the sessions that work in one folder into one entry of the list.
import type { Session } from "@/shared/api/bindings";
import { branches, type Branch } from "./branches";

type Listed = Pick<Session, "session_id" | "forked_from" | "created_at" | "workspace" | "in_place" | "notebook_path">;

export interface FolderEntry<Item> {
  folder: string;
  /** Its notebook files by path, and then its conversations. */
  members: Branch<Item>[];
  newest: number;
}

export type Entry<Item> = Branch<Item> | FolderEntry<Item>;

function membersOf<Item extends Listed>(sessions: Item[]): Branch<Item>[] {
  const notebooks = sessions
    .filter((session) => session.notebook_path)
    .toSorted((a, b) => (a.notebook_path ?? "").localeCompare(b.notebook_path ?? "", undefined, { numeric: true }))
    .map((session) => ({ session, depth: 0, newest: session.created_at }));
  return [...notebooks, ...branches(sessions.filter((session) => !session.notebook_path))];
}

/** `sessions` are newest first, and so are the entries. */
export function entriesOf<Item extends Listed>(sessions: Item[]): Entry<Item>[] {
  const byFolder = new Map<string, Item[]>();
  for (const { workspace, in_place } of sessions) if (in_place) byFolder.set(workspace, []);
  for (const session of sessions) byFolder.get(session.workspace)?.push(session);
  const folders = [...byFolder].map(([folder, own]) => ({
    folder,
    members: membersOf(own),
    newest: own[0]?.created_at ?? 0,
  }));
  const loose = branches(sessions.filter(({ workspace }) => !byFolder.has(workspace)));
  return [...folders, ...loose].toSorted((a, b) => b.newest - a.newest);
}

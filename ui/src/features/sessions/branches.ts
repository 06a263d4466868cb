// Puts each fork under the session that it came from.
import type { Session } from "@/shared/api/bindings";

type Listed = Pick<Session, "session_id" | "forked_from" | "created_at">;

export interface Branch<Item> {
  session: Item;
  depth: number;
  /** The creation time of the newest session in its fork tree. Trees are sorted by it. */
  newest: number;
}

/** `sessions` are newest first. A fork whose origin is not among them is listed at the top level. */
export function branches<Item extends Listed>(sessions: Item[]): Branch<Item>[] {
  const ids = new Set(sessions.map((item) => item.session_id));
  const forkTree = (session: Item, depth: number): { session: Item; depth: number }[] => [
    { session, depth },
    ...sessions
      .filter((item) => item.forked_from === session.session_id)
      .toReversed()
      .flatMap((item) => forkTree(item, depth + 1)),
  ];
  return sessions
    .filter((item) => !ids.has(item.forked_from ?? ""))
    .flatMap((root) => {
      const members = forkTree(root, 0);
      const newest = Math.max(...members.map(({ session }) => session.created_at));
      return members.map((member) => ({ ...member, newest }));
    })
    .toSorted((a, b) => b.newest - a.newest);
}

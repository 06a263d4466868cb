// Puts each fork under the session that it came from.
import type { Session } from "@/shared/api/bindings";

type Listed = Pick<Session, "session_id" | "forked_from" | "created_at">;

export interface Branch<One> {
  session: One;
  depth: number;
  /** The creation time of the newest session in its fork tree. Trees are sorted by it. */
  newest: number;
}

/** `sessions` are newest first. A fork whose origin is not among them is listed at the top level. */
export function branches<One extends Listed>(sessions: One[]): Branch<One>[] {
  const ids = new Set(sessions.map((one) => one.session_id));
  const family = (session: One, depth: number): { session: One; depth: number }[] => [
    { session, depth },
    ...sessions
      .filter((one) => one.forked_from === session.session_id)
      .toReversed()
      .flatMap((one) => family(one, depth + 1)),
  ];
  return sessions
    .filter((one) => !ids.has(one.forked_from ?? ""))
    .flatMap((root) => {
      const members = family(root, 0);
      const newest = Math.max(...members.map(({ session }) => session.created_at));
      return members.map((member) => ({ ...member, newest }));
    })
    .toSorted((a, b) => b.newest - a.newest);
}

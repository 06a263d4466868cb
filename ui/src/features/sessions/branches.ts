// Puts each fork under the session that it came from.
import type { Session } from "@/shared/api/bindings";

type Listed = Pick<Session, "session_id" | "forked_from" | "created_at">;

export interface Branch<One> {
  session: One;
  depth: number;
  /** When the newest of its family was made, which places them all. */
  newest: number;
}

/** Takes them newest first. A fork whose origin is not among them stands by itself. */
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

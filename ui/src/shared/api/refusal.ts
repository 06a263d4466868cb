// Reads whatever a call rejected with.
import type { ErrorKind } from "./bindings";

export function messageOf(error: unknown): string {
  return typeof error === "object" && error !== null && "message" in error ? String(error.message) : String(error);
}

export const isRefusal = (error: unknown, kind: ErrorKind): boolean =>
  typeof error === "object" && error !== null && "kind" in error && error.kind === kind;

/** For `catch`, where the thing asked about may have been deleted meanwhile. */
export function unlessGone(error: unknown): void {
  if (!isRefusal(error, "not_found")) throw error;
}

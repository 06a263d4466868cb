// Reads whatever a call rejected with.

export function messageOf(error: unknown): string {
  return typeof error === "object" && error !== null && "message" in error ? String(error.message) : String(error);
}

/** For `catch`, where the thing asked about may have been deleted meanwhile. */
export function unlessGone(error: unknown): void {
  if (!(typeof error === "object" && error !== null && "kind" in error && error.kind === "not_found")) throw error;
}

// Whether cells can still reach the network in offline mode, because there is no sandbox. It needs no session.
import { useCallback } from "react";
import { call } from "@/shared/api/backend";
import { useFetched } from "@/shared/forms/useFetched";

/** The sandbox's self-test starts a process, so it runs only if `enabled`. */
export function useOfflineUnenforced(enabled: boolean) {
  const read = useCallback(async () => enabled && (await call("sandbox_status", {})).name === "none", [enabled]);
  const { value, failure } = useFetched(read, null);
  return { isUnenforced: value === true, failure };
}

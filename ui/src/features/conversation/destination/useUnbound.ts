// Whether cells escape the offline switch, where there is no session to ask.
import { useCallback } from "react";
import { call } from "@/shared/api/backend";
import { useFetched } from "@/shared/forms/useFetched";

/** The self-test starts a process, so it runs only if `matters`. */
export function useUnbound(matters: boolean) {
  const read = useCallback(async () => matters && (await call("sandbox_status", {})).name === "none", [matters]);
  const { value, failure } = useFetched(read, null);
  return { isUnbound: value === true, failure };
}

// The interpreters on this computer, looked for only when they are about to be shown.
import { useEffect, useState } from "react";
import { call } from "../api/backend";
import type { Env } from "../api/bindings";
import { report } from "../state/notices";

/** Undefined while the search goes on. */
export function useEnvironments(): Env[] | undefined {
  const [environments, setEnvironments] = useState<Env[]>();
  useEffect(() => {
    call("list_envs", {}).then(
      ({ items }) => setEnvironments(items),
      (refusal: unknown) => {
        setEnvironments([]);
        report(refusal);
      },
    );
  }, []);
  return environments;
}

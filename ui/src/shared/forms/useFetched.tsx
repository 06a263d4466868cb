// Fetches a value for a component, with its loading state and error.
import { useEffect, useState } from "react";
import { messageOf } from "@/shared/api/refusal";
import { Callout } from "@/shared/design/Callout";

/** Fetches again whenever `read` or `version` changes. The previous value stays until the new one arrives. */
export function useFetched<Value>(read: () => Promise<Value>, version: unknown) {
  const [result, setResult] = useState<{ value?: Value; failure?: string; version: unknown }>();
  useEffect(() => {
    let isActive = true;
    read().then(
      (value) => isActive && setResult({ value, version }),
      (error: unknown) => isActive && setResult((last) => ({ ...last, failure: messageOf(error), version })),
    );
    return () => {
      isActive = false;
    };
  }, [read, version]);
  return {
    value: result?.value,
    loading: result === undefined || result.version !== version,
    failure: result?.failure && <Callout tone="error">{result.failure}</Callout>,
  };
}

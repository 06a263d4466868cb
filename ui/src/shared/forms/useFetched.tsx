// Fetches a value for a component, with its loading state and error.
import { useEffect, useState } from "react";
import { messageOf } from "@/shared/api/refusal";
import { Callout } from "@/shared/design/Callout";

/** Fetches again whenever `read` or `version` changes. The previous value stays until the new one arrives. */
export function useFetched<Value>(read: () => Promise<Value>, version: unknown) {
  const [got, setGot] = useState<{ value?: Value; failure?: string; version: unknown }>();
  useEffect(() => {
    let wanted = true;
    read().then(
      (value) => wanted && setGot({ value, version }),
      (refusal: unknown) => wanted && setGot((last) => ({ ...last, failure: messageOf(refusal), version })),
    );
    return () => {
      wanted = false;
    };
  }, [read, version]);
  return {
    value: got?.value,
    reading: got === undefined || got.version !== version,
    failure: got?.failure && <Callout tone="error">{got.failure}</Callout>,
  };
}

// Reads something for a viewer, and shows the wait or the failure.
import { useEffect, useState, type ReactNode } from "react";
import { messageOf } from "@/shared/api/refusal";
import { Callout } from "@/shared/design/Callout";
import { Spinner } from "@/shared/design/Spinner";
import { strings } from "./strings";

/** Keep both stable. With a new `input`, the old value stays until the new one has come. */
export function useLoaded<Input, Value>(input: Input, load: (input: Input) => Promise<Value>) {
  const [state, setState] = useState<{ value?: Value; failure?: string }>({});
  const [tries, setTries] = useState(0);
  useEffect(() => {
    let isActive = true;
    load(input).then(
      (value) => isActive && setState({ value }),
      (error: unknown) => isActive && setState({ failure: messageOf(error) }),
    );
    return () => {
      isActive = false;
    };
  }, [input, load, tries]);
  return { ...state, retry: () => setTries(tries + 1) };
}

interface Props<Input, Value> {
  input: Input;
  load: (input: Input) => Promise<Value>;
  children: (value: Value) => ReactNode;
}

export function Loaded<Input, Value>({ input, load, children }: Props<Input, Value>) {
  const { value, failure, retry } = useLoaded(input, load);
  if (failure !== undefined) return <Failure message={failure} onRetry={retry} />;
  return value === undefined ? <Waiting /> : children(value);
}

export const Waiting = () => (
  <div className="viewer-middle">
    <Spinner label={strings.loading} />
  </div>
);

export function Failure({ message, onRetry }: { message: string; onRetry: () => void }) {
  const retry = (
    <button className="button small" onClick={onRetry}>
      {strings.tryAgain}
    </button>
  );
  return (
    <Callout tone="error" action={retry}>
      {message}
    </Callout>
  );
}

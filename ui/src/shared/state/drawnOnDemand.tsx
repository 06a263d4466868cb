// A component whose code is loaded when it is first rendered.
import type { ComponentType } from "react";
import { onDemand } from "./onDemand";

export function drawnOnDemand(read: () => Promise<ComponentType>) {
  const useRead = onDemand(async () => ({ Part: await read() }));
  return function DrawnOnDemand() {
    const loaded = useRead();
    return loaded && <loaded.Part />;
  };
}

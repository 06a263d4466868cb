// A component whose code is loaded when it is first rendered.
import type { ComponentType } from "react";
import { lazyModule } from "./lazyModule";

export function lazyComponent(importComponent: () => Promise<ComponentType>) {
  const useLoadedModule = lazyModule(async () => ({ Part: await importComponent() }));
  return function LazyComponent() {
    const loaded = useLoadedModule();
    return loaded && <loaded.Part />;
  };
}

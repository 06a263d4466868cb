// A component whose code is loaded when it is first rendered.
import type { ComponentType } from "react";
import { lazyModule } from "./lazyModule";

export function lazyComponent<Props extends object>(importComponent: () => Promise<ComponentType<Props>>) {
  const useLoadedModule = lazyModule(async () => ({ Part: await importComponent() }));
  return function LazyComponent(props: Props) {
    const loaded = useLoadedModule();
    return loaded && <loaded.Part {...props} />;
  };
}

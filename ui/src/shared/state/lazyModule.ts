// Lazy loading of modules that the first paint does not need.
import { useEffect } from "react";
import { create } from "zustand";
import { runInBackground } from "./notices";

/** Makes a hook that returns the module once it has loaded. Suspense would delay it by a further 300 ms. */
export function lazyModule<Module>(importModule: () => Promise<Module>) {
  const useModuleStore = create<{ module?: Module }>(() => ({}));
  let loading: Promise<void> | undefined;
  function load() {
    if (loading) return loading;
    loading = importModule().then((module) => useModuleStore.setState({ module }));
    // After a failure, the next caller tries again.
    loading.catch(() => (loading = undefined));
    runInBackground(loading);
    return loading;
  }
  function useModule(enabled = true): Module | undefined {
    useEffect(() => {
      if (enabled) void load();
    }, [enabled]);
    return useModuleStore((state) => (enabled ? state.module : undefined));
  }
  return Object.assign(useModule, { load });
}

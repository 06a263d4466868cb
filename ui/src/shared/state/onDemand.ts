// Lazy loading of modules that the first paint does not need.
import { useEffect } from "react";
import { create } from "zustand";
import { attempt } from "./notices";

/** Makes a hook that returns the module once it has loaded. Suspense would delay it by a further 300 ms. */
export function onDemand<Module>(read: () => Promise<Module>) {
  const useRead = create<{ module?: Module }>(() => ({}));
  let reading: Promise<void> | undefined;
  function load() {
    if (reading) return reading;
    reading = read().then((module) => useRead.setState({ module }));
    // After a failure, the next caller tries again.
    reading.catch(() => (reading = undefined));
    attempt(reading);
    return reading;
  }
  function useModule(wanted = true): Module | undefined {
    useEffect(() => {
      if (wanted) void load();
    }, [wanted]);
    return useRead((state) => (wanted ? state.module : undefined));
  }
  return Object.assign(useModule, { load });
}

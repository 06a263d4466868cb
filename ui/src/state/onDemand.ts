// Code that the first paint does not wait for.
import { useEffect } from "react";
import { create } from "zustand";
import { attempt } from "./notices";

/** A hook that gives the module once it has been read. Suspense would hold it back for a further 300 ms. */
export function onDemand<Module>(read: () => Promise<Module>) {
  const useRead = create<{ module?: Module }>(() => ({}));
  let asked = false;
  return function useModule(wanted = true): Module | undefined {
    useEffect(() => {
      if (!wanted || asked) return;
      asked = true;
      const reading = read().then((module) => useRead.setState({ module }));
      // After a failure, the next that wants it tries again.
      reading.catch(() => (asked = false));
      attempt(reading);
    }, [wanted]);
    return useRead((state) => (wanted ? state.module : undefined));
  };
}

// A store of typed text that is still there after the window has been closed.
import { create } from "zustand";

const DELAY_MS = 300;
/** Browsers allow a few megabytes in all. More than this is kept only while the window is open. */
const MOST_CHARS = 1_000_000;

export function kept<Value>(name: string) {
  const store = create<Record<string, Value>>(() => JSON.parse(localStorage.getItem(name) ?? "{}"));
  let timer: number | undefined;
  store.subscribe(() => {
    timer ??= window.setTimeout(() => {
      timer = undefined;
      const json = JSON.stringify(store.getState());
      if (json.length <= MOST_CHARS) localStorage.setItem(name, json);
    }, DELAY_MS);
  });
  return store;
}

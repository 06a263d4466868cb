// What is typed in a form outlasts the form until it is sent or cancelled. It stays in memory, as it may hold a key.
import { useState } from "react";

const unsent = new Map<string, unknown>();

/** Like `useState`, with a third function that forgets the value. `key` names the form, and must not change. */
export function useUnsent<Value>(key: string, initial: () => Value) {
  const [value, setValue] = useState(() => (unsent.has(key) ? (unsent.get(key) as Value) : initial()));
  function type(typed: Value) {
    unsent.set(key, typed);
    setValue(typed);
  }
  return [value, type, () => void unsent.delete(key)] as const;
}

// Keeps a form's input until it is sent or cancelled, even if the form unmounts. It may hold a key, so it is not saved.
import { useState } from "react";

const unsent = new Map<string, unknown>();

/** Like `useState`, with a third function that forgets the value. `key` names the form, and must not change. */
export function useUnsentForm<Value>(key: string, initial: () => Value) {
  const [value, setValue] = useState(() => (unsent.has(key) ? (unsent.get(key) as Value) : initial()));
  function update(typed: Value) {
    unsent.set(key, typed);
    setValue(typed);
  }
  return [value, update, () => void unsent.delete(key)] as const;
}

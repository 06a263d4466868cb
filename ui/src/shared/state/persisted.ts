// Stores that are saved in the data folder, so that their entries (such as unsent text) survive a quit or a crash.
import { create } from "zustand";
import { call } from "@/shared/api/backend";
import { unlessGone } from "@/shared/api/refusal";
import { without } from "./collections";
import { showError } from "./notices";

/** Changes are saved after this delay, so a crash loses at most this much typing. */
const SAVE_DELAY_MS = 200;
/** When a session is deleted, the backend removes the values whose names have this prefix. */
const SESSION_PREFIX = /^sessions\/[^/]+\//;

type OwnerOf<Value> = (key: string, value: Value) => string | null;

/** Finds the owning session in a key that is a JSON array starting with the session's id. */
export const sessionIdInKey: OwnerOf<unknown> = (key) => (JSON.parse(key) as string[])[0] ?? null;
const sessionIdInValue: OwnerOf<unknown> = (_, value) => (value as { sessionId?: string } | null)?.sessionId ?? null;

const stores: { fill: () => void; forget: (sessionId: string) => void }[] = [];
/** The values read at startup. Stores in lazily loaded modules are filled from them later. */
let saved: Record<string, string> = {};
let isFilling = false;

/** Changes waiting to be saved, by name. `undefined` deletes the value. */
const unsaved = new Map<string, unknown>();
/** The names that could not be saved. Each failure is reported once, not on every keystroke. */
export const useFailedSaves = create<Record<string, true>>(() => ({}));
let saving: Promise<unknown> = Promise.resolve();
let timer: number | undefined;

/** An entry is deleted with the session that `ownerOf` returns: by default, the value's `sessionId`. */
export function persistedStore<Value>(name: string, ownerOf: OwnerOf<Value> = sessionIdInValue) {
  const store = create<Record<string, Value>>(() => ({}));
  const nameOf = (key: string, value: Value) => {
    const owner = ownerOf(key, value);
    return `${owner ? `sessions/${owner}/` : ""}${name}/${key}`;
  };
  const fill = () => {
    isFilling = true;
    store.setState(Object.fromEntries(savedEntries<Value>(`${name}/`)));
    isFilling = false;
  };
  const forget = (sessionId: string) =>
    store.setState(
      (all) => Object.fromEntries(Object.entries(all).filter((entry) => ownerOf(...entry) !== sessionId)),
      true,
    );

  store.subscribe((now, before) => {
    if (isFilling) return;
    for (const [key, value] of Object.entries(before)) if (!(key in now)) queueSave(nameOf(key, value), undefined);
    for (const [key, value] of Object.entries(now)) if (value !== before[key]) queueSave(nameOf(key, value), value);
  });
  stores.push({ fill, forget });
  fill();
  return store;
}

function savedEntries<Value>(prefix: string): [string, Value][] {
  return Object.entries(saved).flatMap<[string, Value]>(([name, json]) => {
    const rest = name.replace(SESSION_PREFIX, "");
    try {
      return rest.startsWith(prefix) ? [[rest.slice(prefix.length), JSON.parse(json) as Value]] : [];
    } catch {
      // Any client of the API can write here.
      return [];
    }
  });
}

function queueSave(name: string, value: unknown) {
  unsaved.set(name, value);
  timer ??= window.setTimeout(flushPersisted, SAVE_DELAY_MS);
}

async function save([name, value]: [string, unknown]) {
  try {
    await call("save_window_state", { name, value: JSON.stringify(value) ?? null }).catch(unlessGone);
    useFailedSaves.setState((names) => without(names, name), true);
  } catch (error) {
    if (!(name in useFailedSaves.getState())) showError(error);
    useFailedSaves.setState({ [name]: true });
    // The next flush tries again, when the disk may have room.
    if (!unsaved.has(name)) unsaved.set(name, value);
  }
}

/** Flushes run one after another, so that older text never overwrites newer text. */
export function flushPersisted(): Promise<unknown> {
  clearTimeout(timer);
  timer = undefined;
  saving = saving.then(async () => {
    const all = [...unsaved];
    unsaved.clear();
    // Text that moves from one entry to another is written before it is removed.
    await Promise.all(all.filter(([, value]) => value !== undefined).map(save));
    await Promise.all(all.filter(([, value]) => value === undefined).map(save));
  });
  return saving;
}

export async function loadPersisted() {
  saved = (await call("get_window_state", {})).values;
  for (const store of stores) store.fill();
}

export function deletePersisted(sessionId: string) {
  for (const store of stores) store.forget(sessionId);
}

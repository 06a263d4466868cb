// Immutable updates of arrays and records.

/** Replaces the item with the same key, or appends. */
export function upsert<T>(items: T[], item: T, key: (item: T) => string): T[] {
  const index = items.findLastIndex((other) => key(other) === key(item));
  return index < 0 ? [...items, item] : items.with(index, item);
}

/** The items of `first`, followed by the items of `second` whose keys are not in `first`. */
export function union<T>(first: T[], second: T[], key: (item: T) => string): T[] {
  const known = new Set(first.map(key));
  return [...first, ...second.filter((item) => !known.has(key(item)))];
}

export function without<T>(map: Record<string, T>, key: string): Record<string, T> {
  return key in map ? Object.fromEntries(Object.entries(map).filter(([other]) => other !== key)) : map;
}

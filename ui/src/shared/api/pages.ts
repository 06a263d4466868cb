// Reads a list to its end.
import type { Page } from "./bindings";

export async function everyItem<T>(read: (page: { cursor: string | null; limit: number }) => Promise<Page<T>>) {
  const all: T[] = [];
  let cursor: string | null = null;
  do {
    const page: Page<T> = await read({ cursor, limit: 1000 });
    all.push(...page.items);
    cursor = page.next;
  } while (cursor !== null);
  return all;
}

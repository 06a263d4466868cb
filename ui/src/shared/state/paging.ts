// Loads a long list backwards from its end, and scrolls to items that may not be loaded yet.
import { create } from "zustand";

/** The page size while searching. It is larger than for scrolling, since these pages are not rendered on the way. */
const SEARCH_PAGE_SIZE = 1000;

/** Loads a list from its end, one page at a time. Concurrent requests for the next page share one call. */
export function reversePager(
  read: (cursor: string | null, limit: number) => Promise<unknown>,
  next: () => string | null,
) {
  let opened: Promise<unknown> = Promise.resolve();
  let reading: Promise<unknown> | undefined;
  return {
    open(limit: number) {
      reading = undefined;
      opened = read(null, limit);
      return opened;
    },
    /** Settles once the open session's first page has been read. */
    opened: () => opened,
    /** Loads one more page. Returns false if there is none. */
    async earlier(limit: number) {
      const cursor = next();
      if (cursor === null) return false;
      reading ??= read(cursor, limit);
      const request = reading;
      await request.finally(() => {
        if (reading === request) reading = undefined;
      });
      return true;
    },
  };
}

/** `rowOf` returns the key of the loaded row that shows an id. */
export function rowRevealer(pages: ReturnType<typeof reversePager>, rowOf: (id: string) => string | undefined) {
  /** A new object each time, so that the same row can be asked for twice. */
  const useTarget = create<{ target: { key: string } | undefined }>(() => ({ target: undefined }));

  async function reveal(id: string): Promise<boolean> {
    const opened = pages.opened();
    await opened;
    while (pages.opened() === opened) {
      const key = rowOf(id);
      if (key !== undefined) {
        useTarget.setState({ target: { key } });
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        return true;
      }
      if (!(await pages.earlier(SEARCH_PAGE_SIZE))) break;
    }
    return false;
  }

  return { useTarget, reveal, forget: () => useTarget.setState({ target: undefined }) };
}

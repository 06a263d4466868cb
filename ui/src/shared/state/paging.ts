// Reads a long list backwards, and finds things in it however far back they lie.
import { create } from "zustand";

/** Larger than a page that is read for scrolling, since none of it is drawn on the way. */
const AT_ONCE = 1000;

/** Reads a list from its end, one page at a time, however many ask at once. */
export function backwards(read: (cursor: string | null, limit: number) => Promise<unknown>, next: () => string | null) {
  let opened: Promise<unknown> = Promise.resolve();
  let reading: Promise<unknown> | undefined;
  return {
    open(limit: number) {
      reading = undefined;
      return (opened = read(null, limit));
    },
    /** Settles once the open session's first page has been read. */
    opened: () => opened,
    /** Reads one page more. False if there is none. */
    async earlier(limit: number) {
      const cursor = next();
      if (cursor === null) return false;
      const mine = (reading ??= read(cursor, limit));
      await mine.finally(() => reading === mine && (reading = undefined));
      return true;
    },
  };
}

/** `rowOf` gives the row that shows an id, among those that have been read. */
export function revealer(pages: ReturnType<typeof backwards>, rowOf: (id: string) => string | undefined) {
  /** A new object each time, so that the same row can be asked for twice. */
  const useTarget = create<{ target: { key: string } | undefined }>(() => ({ target: undefined }));

  async function reveal(id: string): Promise<boolean> {
    const opened = pages.opened();
    await opened;
    while (pages.opened() === opened) {
      const key = rowOf(id);
      if (key !== undefined) {
        useTarget.setState({ target: { key } });
        await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
        return true;
      }
      if (!(await pages.earlier(AT_ONCE))) break;
    }
    return false;
  }

  return { useTarget, reveal, forget: () => useTarget.setState({ target: undefined }) };
}

// Uploads dropped and picked files, and whole folders, into a transfer.
import type { ChosenFiles, UploadOptions } from "../platform";
import { connectedTab } from "./connection";
import { pause, request, Unreachable } from "./http";
import { whileAskingToStay } from "./leaving";
import { strings } from "./strings";
import { openTransfer, pathIn, removeTransfer, type Transfer } from "./transfers";

/** Proxies limit the size of a request, and some hold it in memory. */
const PIECE_BYTES = 4 << 20;
const FILES_AT_ONCE = 4;
const TRIES = 4;
const RETRY_MS = 1000;
/** What `add_files` takes from one folder. */
const MAX_ENTRIES = 100_000;

export type Source = File | FileSystemDirectoryEntry;

/** A folder's path ends in `/`, and it has no content. */
interface Item {
  path: string;
  content: Blob;
}

export const uploadable = (sources: Source[]): ChosenFiles => ({
  names: sources.map(({ name }) => name),
  isFolder: async () => sources.length === 1 && !(sources[0] instanceof File),
  withPaths: (work, options = {}) => whileAskingToStay(uploadFor(sources, work, options)),
});

async function uploadFor<Result>(
  sources: Source[],
  work: (paths: string[]) => Promise<Result>,
  options: UploadOptions,
) {
  const items: Item[] = [];
  // Each has a numbered folder, since two may have the same name.
  for (const [index, source] of sources.entries()) await collect(source, `${index}/`, items, options.signal);
  const total_bytes = items.reduce((sum, { content }) => sum + content.size, 0);
  const transfer = await openTransfer(total_bytes);
  const failed = new AbortController();
  const signal = AbortSignal.any([failed.signal, options.signal ?? failed.signal]);
  let done_bytes = 0;

  async function sendFrom(queue: Iterable<Item>) {
    for (const { path, content } of queue) {
      for (let offset = 0; offset === 0 || offset < content.size; offset += PIECE_BYTES) {
        const piece = content.slice(offset, offset + PIECE_BYTES);
        await sendPiece(transfer, path, offset, piece, signal);
        done_bytes += piece.size;
        options.onProgress?.({ path, done_bytes, total_bytes });
      }
    }
  }

  try {
    const queue = items.values();
    await Promise.all(Array.from({ length: FILES_AT_ONCE }, () => sendFrom(queue)));
    signal.throwIfAborted();
    return await work(sources.map(({ name }, index) => pathIn(transfer, String(index), name)));
  } finally {
    failed.abort();
    void removeTransfer(transfer);
  }
}

async function sendPiece({ id }: Transfer, path: string, offset: number, piece: Blob, signal: AbortSignal) {
  // Read first, since `fetch` reports an unreadable file as a lost connection.
  const body = await piece.arrayBuffer().catch(() => Promise.reject(unreadable(path)));
  for (let tries = 1; ; tries++) {
    try {
      return await request("PUT", `api/transfers/${id}`, { path, offset }, { body, signal });
    } catch (error) {
      if (!(error instanceof Unreachable) || tries === TRIES) throw error;
      await pause(RETRY_MS * tries);
      await connectedTab();
    }
  }
}

async function collect(source: File | FileSystemEntry, folder: string, items: Item[], signal?: AbortSignal) {
  signal?.throwIfAborted();
  if (items.length >= MAX_ENTRIES) throw new Error(strings.tooManyFiles(MAX_ENTRIES));
  const path = folder + source.name;
  const read = <Result>(start: (resolve: (result: Result) => void, reject: () => void) => void) =>
    new Promise<Result>((resolve, reject) => start(resolve, () => reject(unreadable(path))));
  if (source instanceof File) {
    items.push({ path, content: source });
  } else if (source.isFile) {
    items.push({
      path,
      content: await read<File>((...callbacks) => (source as FileSystemFileEntry).file(...callbacks)),
    });
  } else {
    items.push({ path: `${path}/`, content: new Blob() });
    const reader = (source as FileSystemDirectoryEntry).createReader();
    // The browser gives a folder's entries in batches, and then an empty one.
    const nextBatch = () => read<FileSystemEntry[]>((...callbacks) => reader.readEntries(...callbacks));
    for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch()) {
      for (const entry of batch) await collect(entry, `${path}/`, items, signal);
    }
  }
}

const unreadable = (path: string) => new Error(strings.unreadable(path.replace(/^\d+\//, "")));

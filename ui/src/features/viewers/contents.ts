// Reads a file, or one of its versions, as bytes or as text.
import { call } from "@/shared/api/backend";
import { bytesOf } from "@/shared/api/base64";
import type { EditRequest } from "@/shared/navigation/documents";
import { strings } from "./strings";

export const MIB = 1 << 20;
const PART_BYTES = 4 * MIB;

export interface Source {
  sessionId: string;
  path: string;
  /** By default, the file as it is. */
  version?: number;
  /** Grows when the file changes. */
  revision: number;
}

export interface ViewProps {
  source: Source;
  /** For the text view. */
  edit?: EditRequest;
}

export const paramsOf = ({ sessionId, path, version }: Source) => ({ session_id: sessionId, path, version });

/** Returns the first `maxBytes` bytes, and the size of the whole file. */
export async function readStart(source: Source, maxBytes: number) {
  const readPart = (offset: number) =>
    call("read_bytes", { ...paramsOf(source), offset, limit: Math.min(PART_BYTES, maxBytes - offset) });
  const first = await readPart(0);
  const bytes = new Uint8Array(Math.min(first.size, maxBytes));
  let filled = 0;
  for (let part = first; part.base64; part = await readPart(filled)) {
    // The file may have grown since its size was read.
    const read = bytesOf(part.base64).subarray(0, bytes.length - filled);
    bytes.set(read, filled);
    filled += read.length;
    if (filled >= bytes.length) break;
  }
  return { bytes: bytes.subarray(0, filled), size: first.size };
}

/** Returns the file's size. Throws if it is empty or larger than `maxBytes`. */
export async function checkedSize(source: Source, maxBytes: number) {
  const { size } = await readStart(source, 1);
  if (size > maxBytes) throw new Error(strings.tooLarge(size, maxBytes));
  if (size === 0) throw new Error(strings.empty);
  return size;
}

export async function readWhole(source: Source, maxBytes: number) {
  await checkedSize(source, maxBytes);
  return (await readStart(source, maxBytes)).bytes;
}

/** The backend unpacks gzip and detects the encoding. `maxBytes` limits the unpacked size. */
export async function readTextStart(source: Source, maxBytes: number) {
  const { text, is_cut } = await call("view_text", { ...paramsOf(source), limit: maxBytes });
  return { text, isCut: is_cut };
}

export async function readWholeText(source: Source, maxBytes: number) {
  await checkedSize(source, maxBytes);
  const { text, isCut } = await readTextStart(source, maxBytes);
  if (isCut) throw new Error(strings.partlyUnpacked(maxBytes));
  return text;
}

const COMPARED_BYTES = MIB / 4;

/**
 * Whether the file on disk still equals this version. A large file does if the version is the latest and has its size.
 */
export async function isCurrent(source: Source): Promise<boolean> {
  if (source.version === undefined) return true;
  const read = (version?: number) => call("read_bytes", { ...paramsOf(source), version, limit: COMPARED_BYTES });
  const now = await read().catch(() => null);
  if (!now) return false;
  if (now.size <= COMPARED_BYTES) {
    const then = await read(source.version);
    return then.size === now.size && then.base64 === now.base64;
  }
  const { sessionId, path } = source;
  const [latest] = (await call("list_artifacts", { session_id: sessionId, path, order: "newest", limit: 1 })).items;
  return latest?.version === source.version && latest.size === now.size;
}

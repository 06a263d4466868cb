// Downloads a file of the workspace, in a browser. `read_bytes` decides which links it follows, as for a viewer.
import { nameOf } from "@/entities/file/paths";
import { call } from "@/shared/api/backend";
import { bytesOf } from "@/shared/api/base64";
import { whileAskingToStay } from "@/shared/api/browser/leaving";
import { startDownload } from "@/shared/api/browser/transfers";
import { strings } from "./strings";

const PART_BYTES = 4 << 20;
/** The whole file passes through the page. */
const MAX_BYTES = 2 ** 31;
/** The browser does not say when it has taken the content over. */
const RELEASE_AFTER_MS = 60_000;

export async function downloadFile(sessionId: string, path: string) {
  const url = URL.createObjectURL(await whileAskingToStay(readAll(sessionId, path)));
  startDownload(url, nameOf(path));
  setTimeout(() => URL.revokeObjectURL(url), RELEASE_AFTER_MS);
}

async function readAll(session_id: string, path: string): Promise<Blob> {
  const parts: Blob[] = [];
  for (let offset = 0; ;) {
    const { base64, size } = await call("read_bytes", { session_id, path, offset, limit: PART_BYTES });
    if (size > MAX_BYTES) throw new Error(strings.tooLargeToDownload(nameOf(path)));
    const bytes = bytesOf(base64);
    parts.push(new Blob([bytes]));
    offset += bytes.length;
    if (bytes.length === 0 || offset >= size) return new Blob(parts, { type: "application/octet-stream" });
  }
}

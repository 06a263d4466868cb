// From bytes to text, whatever program saved them.
import { strings } from "./strings";

type Bytes = Uint8Array<ArrayBuffer>;

export const isGzip = (bytes: Bytes) => bytes[0] === 0x1f && bytes[1] === 0x8b;

/** Stops at `most` bytes, and keeps what came before the end of an archive that is cut short. */
export async function gunzip(packed: Bytes, most: number): Promise<{ bytes: Bytes; isCut: boolean }> {
  // Fed in sips, since a few kilobytes can unpack to gigabytes.
  const SIP = 16_384;
  let fed = 0;
  const input = new ReadableStream<BufferSource>({
    pull: (to) => (fed < packed.length ? to.enqueue(packed.subarray(fed, (fed += SIP))) : to.close()),
  });
  const reader = input.pipeThrough(new DecompressionStream("gzip")).getReader();
  const parts: Bytes[] = [];
  let length = 0;
  let ended = false;
  try {
    while (!ended && length <= most) {
      const { value, done } = await reader.read();
      ended = done;
      if (value) parts.push(value);
      length += value?.length ?? 0;
    }
    await reader.cancel();
  } catch {
    if (length === 0) throw new Error(strings.badGzip);
  }
  return { bytes: new Uint8Array(await new Blob(parts).slice(0, most).arrayBuffer()), isCut: !ended };
}

function wideEncodingOf([a, b, c, d]: Bytes) {
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return "utf-16le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return "utf-16be";
  return undefined;
}

/** Lines end in a line feed alone. */
export function decodeText(bytes: Bytes): string {
  let text: string;
  try {
    // As a stream, so that a character which the size limit cut in two is no error.
    text = new TextDecoder(wideEncodingOf(bytes) ?? "utf-8", { fatal: true }).decode(bytes, { stream: true });
  } catch {
    text = new TextDecoder("windows-1252").decode(bytes);
  }
  return text.replace(/\r+\n?/g, (ending) => (ending.endsWith("\n") ? "\n" : "\n".repeat(ending.length)));
}

export const dataUrl = (bytes: Bytes | string, type: string) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([bytes], { type }));
  });

// Tells a viewer when its file has changed.
import { useEffect, useRef, useState } from "react";
import { useWorkspace } from "@/entities/file/store";
import { call } from "@/shared/api/backend";
import { usePane } from "@/shared/navigation/pane";
import { kindsOf } from "./kinds";

const DEBOUNCE_MS = 100;
const SAMPLE_BYTES = 1 << 17;

/** A cheap fingerprint of the file's contents, or null if there is no cheap one. */
async function fingerprintOf(session_id: string, path: string) {
  const read = (offset: number) => call("read_bytes", { session_id, path, offset, limit: SAMPLE_BYTES });
  try {
    const { size, base64 } = await read(0);
    if (size <= SAMPLE_BYTES) return base64;
    // Images and PDFs are slow to read again, and their ends hold a checksum or an index.
    const [kind] = kindsOf(path);
    if (kind !== "pdf" && (kind !== "image" || /\.(?:tiff?|bmp|svg)$/i.test(path))) return null;
    return [size, base64, (await read(size - SAMPLE_BYTES)).base64].join();
  } catch {
    return null;
  }
}

/** A counter that increases when the file may have changed. Behind another tab, it waits until its own is shown. */
export function useRevision(sessionId: string, path: string, follows: boolean): number {
  const [revision, setRevision] = useState(0);
  const { isVisible } = usePane();
  const fingerprint = useRef<Promise<string | null>>(null);
  const isDue = useRef(false);
  useEffect(() => {
    if (!follows) return;
    fingerprint.current ??= fingerprintOf(sessionId, path);
    let timer: number | undefined;
    async function check() {
      timer = undefined;
      isDue.current = false;
      const previous = fingerprint.current;
      fingerprint.current = fingerprintOf(sessionId, path);
      const [before, now] = await Promise.all([previous, fingerprint.current]);
      if (now === null || now !== before) setRevision((revision) => revision + 1);
    }
    function checkSoon() {
      isDue.current = true;
      if (isVisible) timer ??= window.setTimeout(check, DEBOUNCE_MS);
    }
    if (isDue.current) checkSoon();
    // The listing is read again after every `files_changed` and every cell, and when the window gets the focus.
    const unsubscribe = useWorkspace.subscribe(checkSoon);
    return () => {
      clearTimeout(timer);
      unsubscribe();
    };
  }, [sessionId, path, follows, isVisible]);
  return revision;
}

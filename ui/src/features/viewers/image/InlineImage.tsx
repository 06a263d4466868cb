// A workspace image inside Markdown, scaled down. It is read again when its file changes.
import { createContext, use, useMemo } from "react";
import type { FileImageProps } from "@/shared/markdown/workspaceFiles";
import { useSessionId } from "@/shared/state/shownSessions";
import { useRevision } from "../changes";
import { MIB, type Source } from "../contents";
import { kindsOf } from "../kinds";
import { useLoaded } from "../Loaded";
import { readImage, shrink } from "./images";

const MAX_BYTES = 8 * MIB;
const MAX_PX = 1600;

/** The version to show of each path. An answer keeps the figures that its turn wrote, whatever is saved over them. */
export const ImageVersions = createContext<ReadonlyMap<string, number>>(new Map());

/** A GIF may move, and a scaled copy would not. */
export async function readInline(source: Source): Promise<string> {
  const { image } = await readImage(source, MAX_BYTES);
  return image.src.startsWith("data:image/gif") ? image.src : shrink(image, MAX_PX);
}

export function InlineImage(props: FileImageProps) {
  const sessionId = useSessionId();
  if (sessionId === null || kindsOf(props.path)[0] !== "image") return props.fallback;
  return <LoadedImage sessionId={sessionId} {...props} />;
}

/** A read error is not shown here. The link around the image opens the viewer, which reports it. */
function LoadedImage({ sessionId, path, alt, fallback, ...layout }: FileImageProps & { sessionId: string }) {
  const version = use(ImageVersions).get(path);
  const revision = useRevision(sessionId, path, version === undefined);
  const source = useMemo(() => ({ sessionId, path, version, revision }), [sessionId, path, version, revision]);
  const { value } = useLoaded(source, readInline);
  return value === undefined ? fallback : <img src={value} alt={alt} {...layout} />;
}

// A workspace image inside Markdown, scaled down. It is read again when its file changes.
import { useMemo } from "react";
import { useOpenId } from "@/entities/session/store";
import type { FileImageProps } from "@/shared/markdown/workspaceFiles";
import { useRevision } from "../changes";
import { MIB, type Source } from "../contents";
import { kindsOf } from "../kinds";
import { useLoaded } from "../Loaded";
import { readImage, shrink } from "./images";

const MAX_BYTES = 8 * MIB;
const MAX_PX = 1600;

const read = async (source: Source) => shrink((await readImage(source, MAX_BYTES)).image, MAX_PX);

export function InlineImage(props: FileImageProps) {
  const sessionId = useOpenId();
  if (sessionId === null || kindsOf(props.path)[0] !== "image") return props.fallback;
  return <LoadedImage sessionId={sessionId} {...props} />;
}

/** A read error is not shown here. The link around the image opens the viewer, which reports it. */
function LoadedImage({ sessionId, path, alt, fallback }: FileImageProps & { sessionId: string }) {
  const revision = useRevision(sessionId, path, true);
  const source = useMemo(() => ({ sessionId, path, revision }), [sessionId, path, revision]);
  const { value } = useLoaded(source, read);
  return value === undefined ? fallback : <img src={value} alt={alt} />;
}

// An image in prose: one in the text itself, or a file of the workspace. Nothing is fetched from the web.
import { useContext, useMemo } from "react";
import { useOpenId } from "@/entities/session/store";
import { useRevision } from "@/features/viewers/changes";
import { MIB, type Source } from "@/features/viewers/contents";
import { readImage, shrink } from "@/features/viewers/image/images";
import { kindsOf } from "@/features/viewers/kinds";
import { useLoaded } from "@/features/viewers/Loaded";
import { Link } from "./Link";
import { BaseFolder, workspacePath } from "./places";

const MOST_BYTES = 8 * MIB;
const MOST_PX = 1600;

const read = async (source: Source) => shrink((await readImage(source, MOST_BYTES)).image, MOST_PX);

export function Picture({ src = "", alt = "" }: { src?: string; alt?: string }) {
  const sessionId = useOpenId();
  const path = workspacePath(src, useContext(BaseFolder));
  if (src.startsWith("data:")) return <img src={src} alt={alt} />;
  if (sessionId === null || path === null || kindsOf(path)[0] !== "image") return <Link href={src}>{alt || src}</Link>;
  return <FilePicture sessionId={sessionId} path={path} href={src} alt={alt || path} />;
}

/** A file that cannot be read leaves the link, and its viewer says why. */
function FilePicture({ sessionId, path, href, alt }: { sessionId: string; path: string; href: string; alt: string }) {
  const revision = useRevision(sessionId, path, true);
  const source = useMemo(() => ({ sessionId, path, revision }), [sessionId, path, revision]);
  const { value } = useLoaded(source, read);
  return <Link href={href}>{value === undefined ? alt : <img src={value} alt={alt} />}</Link>;
}

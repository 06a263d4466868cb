// An image in Markdown: a `data:` URL or a workspace file. Nothing is fetched from the web.
import { useContext } from "react";
import { Link } from "./Link";
import { WorkspaceFilesContext } from "./workspaceFiles";
import { BaseFolder, workspacePath } from "./workspacePath";

export function Picture({ src = "", alt = "" }: { src?: string; alt?: string }) {
  const files = useContext(WorkspaceFilesContext);
  const path = workspacePath(src, useContext(BaseFolder));
  if (src.startsWith("data:")) return <img src={src} alt={alt} />;
  const text = alt || src;
  return <Link href={src}>{files && path ? <files.Image path={path} alt={alt || path} fallback={text} /> : text}</Link>;
}

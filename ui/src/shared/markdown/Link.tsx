// A link that opens a page in the browser, or a file of the workspace in its viewer. Any other address stays text.
import { createContext, useContext, type MouseEvent, type ReactNode } from "react";
import { openInBrowser } from "@/shared/api/backend";
import { runInBackground } from "@/shared/state/notices";
import { WorkspaceFilesContext } from "./workspaceFiles";
import { BaseFolder, workspacePath } from "./workspacePath";

/** An image is a link to its file, unless it is already part of a link. */
export const InsideLink = createContext(false);

export function Link({ href = "", children }: { href?: string; children?: ReactNode }) {
  const files = useContext(WorkspaceFilesContext);
  const baseFolder = useContext(BaseFolder);
  const path = files && workspacePath(href, baseFolder);
  if (path === null && !/^(?:https?|mailto):/i.test(href)) return <span title={href}>{children}</span>;

  function follow(event: MouseEvent) {
    event.preventDefault();
    if (path === null) runInBackground(openInBrowser(href));
    else files?.open(path);
  }

  return (
    <a href={path === null ? href : "#"} title={path ?? href} onClick={follow}>
      <InsideLink value={true}>{children}</InsideLink>
    </a>
  );
}

// The title that a session is shown under.
import type { Session } from "@/shared/api/bindings";
import { strings } from "./strings";

export const titleOf = (session: Session | undefined) => session?.name ?? session?.opening ?? strings.untitled;

const STEM_CHARS = 60;

/** The title, made fit to name a file. */
export function fileStemOf(session: Session): string {
  const title = session.notebook_path ? titleOf(session).replace(/\.\w+$/, "") : titleOf(session);
  const stem = [...title.replace(/[\s\\/:*?"<>|]+/g, " ")].slice(0, STEM_CHARS).join("");
  return stem.replace(/^[. ]+|[. ]+$/g, "") || strings.untitled;
}

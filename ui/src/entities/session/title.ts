// The title that a session is shown under.
import type { Session } from "@/shared/api/bindings";
import { strings } from "./strings";

export const titleOf = (session: Session | undefined) => session?.name ?? session?.opening ?? strings.untitled;

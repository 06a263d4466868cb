// Forks a session as it is now.
import { GitFork } from "lucide-react";
import { useTurnRunning } from "@/entities/turn/store";
import { fork, useBranchOperation } from "@/entities/turn/undo";
import { IconButton } from "@/shared/design/IconButton";
import { Spinner } from "@/shared/design/Spinner";
import { strings } from "./strings";

export function ForkButton({ sessionId }: { sessionId: string }) {
  const doing = useBranchOperation((all) => all[sessionId]);
  const busy = useTurnRunning() || doing !== undefined;
  return (
    <>
      {doing === "forking" && <Spinner label={strings.forking} />}
      <IconButton icon={GitFork} label={strings.forkNow} disabled={busy} onClick={() => fork(sessionId)} />
    </>
  );
}

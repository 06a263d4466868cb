// Forks a session as it is now.
import { GitFork } from "lucide-react";
import { useTurnRunning } from "../conversation/store";
import { IconButton } from "../design/IconButton";
import { Spinner } from "../design/Spinner";
import { fork, useBranching } from "./store";
import { strings } from "./strings";

export function ForkButton({ sessionId }: { sessionId: string }) {
  const doing = useBranching((all) => all[sessionId]);
  const busy = useTurnRunning() || doing !== undefined;
  return (
    <>
      {doing === "forking" && <Spinner label={strings.forking} />}
      <IconButton icon={GitFork} label={strings.forkNow} disabled={busy} onClick={() => fork(sessionId)} />
    </>
  );
}

// Notices about kernel problems, each with an action that resolves it.
import { Fragment, useState } from "react";
import { strings as cellStrings } from "@/entities/cell/strings";
import { build, STARTER_NAMES, useIsBuilding, useEnvironmentJobs } from "@/entities/kernel/environmentJobs";
import { useEnvironments } from "@/entities/kernel/environments";
import { clearInterruptTimer, useIgnoredInterrupts } from "@/entities/kernel/interrupts";
import { LANGUAGES, useKernels } from "@/entities/kernel/store";
import { runInSession, useOpenId, useOpenSession } from "@/entities/session/store";
import { showSettings } from "@/entities/settings/store";
import { call } from "@/shared/api/backend";
import type { Language } from "@/shared/api/bindings";
import { Callout } from "@/shared/design/Callout";
import { runInBackground } from "@/shared/state/notices";
import { JobProgress } from "./environments/JobProgress";
import { strings as envStrings } from "./environments/strings";
import { SleepNotices } from "./sleep/SleepNotices";
import { strings } from "./strings";

export function KernelNotices() {
  const openId = useOpenId();
  const kernels = useKernels();
  const ignoring = useIgnoredInterrupts((sessions) => openId !== null && openId in sessions);
  return (
    <div className="kernel-trouble">
      {LANGUAGES.map((language) => {
        const kernel = kernels[language];
        return (
          <Fragment key={language}>
            <JobProgress language={language} />
            {openId !== null && <JobProgress language={language} sessionId={openId} />}
            {kernel?.state === "none" && kernel.error !== null && (
              <KernelEnded
                key={`${openId} ${kernel.error}`}
                language={language}
                error={kernel.error}
                hasCheckpoint={kernel.snapshot !== null}
              />
            )}
            {openId !== null && kernel && <SleepNotices sessionId={openId} kernel={kernel} />}
            {ignoring && kernel?.state === "busy" && <InterruptIgnored language={language} />}
          </Fragment>
        );
      })}
    </div>
  );
}

/** Why a kernel ended or did not start. If it has no interpreter, the starter environment is offered. */
function KernelEnded({
  language,
  error,
  hasCheckpoint,
}: {
  language: Language;
  error: string;
  hasCheckpoint: boolean;
}) {
  const [ready, setReady] = useState(false);
  const session = useOpenSession();
  const found = useEnvironments()?.filter((env) => env.language === language);
  const building = useIsBuilding(language);
  const failure = useEnvironmentJobs(({ failures }) => failures[language]);
  const name = cellStrings.syntax[language];
  const chosen = language === "r" ? session?.runtime_env_r : session?.runtime_env;
  const lacksInterpreter = found?.every((env) => env.name !== chosen || env.version === null);

  async function setUp(session_id: string) {
    const starter = found?.find((env) => env.name === STARTER_NAMES[language]) ?? (await build(language));
    if (!starter) return;
    await call("set_env", { session_id, name: starter.name });
    setReady(true);
  }

  if (building) return null;
  if (ready) return <Callout tone="success">{envStrings.offered(name)}</Callout>;
  // The interpreter has worked before, so the checkpoint notice below is the only action needed.
  if (hasCheckpoint && !lacksInterpreter) return <Callout tone="error">{error}</Callout>;
  return (
    <Callout tone="error">
      {(lacksInterpreter && failure) || error}
      <div className="callout-actions">
        <button className="button small" onClick={() => showSettings("environments")}>
          {strings.chooseInterpreter}
        </button>
        {/* This button appears late, so it goes last, where it shifts no other button. */}
        {lacksInterpreter && session && (
          <button className="button small primary" onClick={() => runInBackground(setUp(session.session_id))}>
            {envStrings.offer(name)}
          </button>
        )}
      </div>
    </Callout>
  );
}

function InterruptIgnored({ language }: { language: Language }) {
  return (
    <Callout tone="warning">
      {strings.ignoring}
      <div className="callout-actions">
        <button
          className="button small"
          onClick={() => runInSession((session_id) => call("restart_kernel", { session_id, language }))}
        >
          {strings.restartKernel}
        </button>
        <button className="button small quiet" onClick={() => runInSession(async (id) => clearInterruptTimer(id))}>
          {strings.keepWaiting}
        </button>
      </div>
    </Callout>
  );
}

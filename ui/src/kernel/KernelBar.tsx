// The kernels' state, always in view, and the way to interrupt them.
import { Square } from "lucide-react";
import { call } from "../api/backend";
import type { Language } from "../api/bindings";
import { Callout } from "../design/Callout";
import { inSession } from "../sessions/store";
import { showSettings } from "../settings/store";
import "./kernel.css";
import { KernelMenu } from "./KernelMenu";
import { LANGUAGES, useKernels } from "./store";
import { strings } from "./strings";

/** Python's kernel is always shown; another, once it is alive or `wanted`. */
export function KernelBar({ wanted }: { wanted: Language }) {
  const kernels = useKernels();
  const stateOf = (language: Language) => kernels[language]?.state ?? "none";
  const shown = LANGUAGES.filter(
    (language) => language === "python" || language === wanted || stateOf(language) !== "none",
  );
  const working = LANGUAGES.some((language) => stateOf(language) === "busy" || stateOf(language) === "starting");
  return (
    <div className="kernel-bar">
      {shown.map((language) => (
        <KernelMenu key={language} language={language} kernel={kernels[language]} />
      ))}
      <button
        className="icon-button interrupt"
        aria-label={strings.interrupt}
        title={strings.interruptHint}
        disabled={!working}
        onClick={() => inSession((session_id) => call("interrupt", { session_id }))}
      >
        <Square />
      </button>
    </div>
  );
}

/** Why the kernel that the next cell needs ended or did not start. */
export function KernelTrouble({ language }: { language: Language }) {
  const kernel = useKernels((kernels) => kernels[language]);
  if (kernel?.state !== "none" || kernel.error === null) return null;
  const action = (
    <button className="button small" onClick={() => showSettings("interpreters")}>
      {strings.chooseInterpreter}
    </button>
  );
  return (
    <div className="kernel-trouble">
      <Callout tone="error" action={action}>
        {kernel.error}
      </Callout>
    </div>
  );
}

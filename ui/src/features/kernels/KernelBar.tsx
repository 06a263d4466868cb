// The kernels' state, always in view, and the way to interrupt them.
import { Square } from "lucide-react";
import { interrupt } from "@/entities/kernel/interrupts";
import { LANGUAGES, useKernels } from "@/entities/kernel/store";
import type { Language } from "@/shared/api/bindings";
import "./kernel.css";
import { KernelMenu } from "./KernelMenu";
import { SandboxBadge } from "./sandbox/SandboxBadge";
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
        onClick={interrupt}
      >
        <Square />
      </button>
      <SandboxBadge />
    </div>
  );
}

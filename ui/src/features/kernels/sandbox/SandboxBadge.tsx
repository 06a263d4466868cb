// The sandbox of the running kernels, in the kernel bar.
import { ShieldCheck, ShieldOff } from "lucide-react";
import { LANGUAGES, useKernels } from "@/entities/kernel/store";
import { showSettings } from "@/entities/settings/store";
import "./sandbox.css";
import { strings } from "./strings";

export function SandboxBadge() {
  const kernels = useKernels();
  const names = LANGUAGES.flatMap((language) => (kernels[language]?.environment ? [kernels[language].sandbox] : []));
  const name = names.includes("none") ? "none" : names[0];
  if (name === undefined) return null;
  const off = name === "none";
  return (
    <button
      className={off ? "button small sandbox-badge off" : "icon-button sandbox-badge"}
      aria-label={off ? strings.off : strings.on}
      title={strings.inForce(name)}
      onClick={() => showSettings("sandbox")}
    >
      {off ? <ShieldOff /> : <ShieldCheck />}
      {off && strings.off}
    </button>
  );
}

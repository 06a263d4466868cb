// The sandbox's settings page: the results of its self-test, and the user's grants.
import { Check, ShieldCheck, ShieldOff, X } from "lucide-react";
import { useEffect, useState } from "react";
import { call } from "@/shared/api/backend";
import type { SandboxReport } from "@/shared/api/bindings";
import { messageOf } from "@/shared/api/refusal";
import { Callout } from "@/shared/design/Callout";
import { Grants } from "./Grants";
import "./sandbox.css";
import { strings } from "./strings";

export function SandboxSettings() {
  const [report, setReport] = useState<SandboxReport>();
  const [failure, setFailure] = useState<string>();
  useEffect(() => {
    call("sandbox_status", {}).then(setReport, (error: unknown) => setFailure(messageOf(error)));
  }, []);
  return (
    <>
      {report && <Report report={report} />}
      {failure && <Callout tone="error">{failure}</Callout>}
      {!report && !failure && <p className="hint">{strings.testing}</p>}
      <Grants />
    </>
  );
}

function Report({ report: { name, checks, advice } }: { report: SandboxReport }) {
  const off = name === "none";
  return (
    <>
      <h3 className="sandbox-name" data-off={off}>
        {off ? <ShieldOff /> : <ShieldCheck />}
        {strings.inForce(name)}
      </h3>
      {off && <p className="hint">{strings.without}</p>}
      <ul className="sandbox-checks">
        {checks.map(({ claim, holds }) => (
          <li key={claim} data-holds={holds}>
            {holds ? <Check role="img" aria-label={strings.holds} /> : <X />}
            {strings.claim(claim)}
            {!holds && <span className="tag error">{strings.fails}</span>}
          </li>
        ))}
      </ul>
      {advice && <Callout tone="info">{advice}</Callout>}
    </>
  );
}

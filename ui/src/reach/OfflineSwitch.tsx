// The switch that keeps everything on this computer.
import { useCallback } from "react";
import { call } from "../api/backend";
import { Callout } from "../design/Callout";
import { updateSettings } from "../settings/store";
import { Switch } from "../settings/Switch";
import { useFetched } from "../settings/useFetched";
import { useWork } from "../settings/useWork";
import { strings } from "./strings";

const words = strings.offline;

export function OfflineSwitch({ on }: { on: boolean }) {
  const { start, outcome } = useWork();
  // There may be no session to ask, and the self-test starts a process, so it runs only when it matters.
  const read = useCallback(async () => on && (await call("sandbox_status", {})).name === "none", [on]);
  const { value: isUnbound, failure } = useFetched(read, null);
  return (
    <>
      <h3>{words.title}</h3>
      <div className="setting-row">
        <span className="spacer">
          <strong>{words.switch}</strong>
          <small>{words.lead}</small>
          {on && <small>{words.limit}</small>}
        </span>
        <Switch label={words.switch} on={on} onChange={(offline) => start(updateSettings({ offline }))} />
      </div>
      {isUnbound && <Callout tone="warning">{words.unbound}</Callout>}
      {failure}
      {outcome}
    </>
  );
}

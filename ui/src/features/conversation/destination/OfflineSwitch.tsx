// The switch that keeps everything on this computer.
import { updateSettings } from "@/entities/settings/store";
import { Callout } from "@/shared/design/Callout";
import { Switch } from "@/shared/forms/Switch";
import { useWork } from "@/shared/forms/useWork";
import { strings } from "./strings";
import { useUnbound } from "./useUnbound";

const words = strings.offline;

export function OfflineSwitch({ on }: { on: boolean }) {
  const { start, outcome } = useWork();
  const { isUnbound, failure } = useUnbound(on);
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

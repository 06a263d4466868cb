// The switch that keeps everything on this computer.
import { updateSettings } from "@/entities/settings/store";
import { Callout } from "@/shared/design/Callout";
import { Switch } from "@/shared/forms/Switch";
import { useAction } from "@/shared/forms/useAction";
import { strings } from "./strings";
import { useOfflineUnenforced } from "./useOfflineUnenforced";

const words = strings.offline;

export function OfflineSwitch({ on }: { on: boolean }) {
  const { start, outcome } = useAction();
  const { isUnenforced, failure } = useOfflineUnenforced(on);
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
      {isUnenforced && <Callout tone="warning">{words.unenforced}</Callout>}
      {failure}
      {outcome}
    </>
  );
}

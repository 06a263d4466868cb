// Which model the next question goes to.
import { ChevronDown, Settings2 } from "lucide-react";
import { runInSession, useOpenSession } from "@/entities/session/store";
import { providerLabel, showSettings, useSettings } from "@/entities/settings/store";
import { call } from "@/shared/api/backend";
import { Menu, MenuItem } from "@/shared/design/Menu";
import { strings } from "./strings";

export function ModelPicker() {
  const settings = useSettings();
  const chosen = useOpenSession()?.model ?? settings?.default_model;
  if (!settings || settings.models.length === 0) {
    return (
      <button className="button quiet small" onClick={() => showSettings("models")}>
        {strings.connect}
      </button>
    );
  }
  const trigger = (
    <>
      <span className="truncate">{chosen ?? strings.chooseModel}</span>
      <ChevronDown />
    </>
  );
  return (
    <Menu label={strings.chooseModel} className="button quiet small model-picker" trigger={trigger}>
      {settings.models.map(({ name, provider }) => (
        <MenuItem
          key={name}
          label={name}
          detail={providerLabel(settings, provider)}
          checked={name === chosen}
          onSelect={() => runInSession((session_id) => call("set_model", { session_id, model: name }))}
        />
      ))}
      <hr />
      <MenuItem icon={Settings2} label={strings.manageModels} onSelect={() => showSettings("models")} />
    </Menu>
  );
}

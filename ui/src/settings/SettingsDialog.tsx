// The settings screen.
import type { ComponentType } from "react";
import type { Settings } from "../api/bindings";
import { Callout } from "../design/Callout";
import { Dialog } from "../design/Dialog";
import { SandboxSettings } from "../sandbox/SandboxSettings";
import { Environments } from "./Environments";
import { General } from "./General";
import { Models } from "./Models";
import "./settings.css";
import { PAGES, showSettings, useSettingsState, type SettingsPage } from "./store";
import { strings } from "./strings";

const VIEWS: Record<SettingsPage, ComponentType<{ settings: Settings }>> = {
  models: Models,
  environments: Environments,
  sandbox: SandboxSettings,
  general: General,
};

export function SettingsDialog() {
  const { settings, page } = useSettingsState();
  if (!settings || page === null) return null;
  const View = VIEWS[page];
  return (
    <Dialog title={strings.title} className="settings" onClose={() => showSettings(null)}>
      <nav>
        {PAGES.map((one) => (
          <button
            key={one}
            className="button quiet"
            value={one}
            aria-current={one === page}
            onClick={() => showSettings(one)}
          >
            {strings.pages[one]}
          </button>
        ))}
      </nav>
      <div className="settings-page">
        {settings.problem && <Callout tone="error">{settings.problem}</Callout>}
        <View settings={settings} />
        {settings.overrides.length > 0 && <Callout tone="info">{strings.overrides(settings.overrides)}</Callout>}
      </div>
    </Dialog>
  );
}

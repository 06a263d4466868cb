// Appearance, language, the offline switch, sleep, and where the data is.
import { updateSettings } from "@/entities/settings/store";
import { OfflineSwitch } from "@/features/conversation/destination/OfflineSwitch";
import { SleepSettings } from "@/features/kernels/sleep/SleepSettings";
import type { Settings } from "@/shared/api/bindings";
import { CopyButton } from "@/shared/design/CopyButton";
import { SegmentedControl } from "@/shared/design/SegmentedControl";
import { useAction } from "@/shared/forms/useAction";
import { strings } from "./strings";

const THEMES = ["system", "light", "dark"] as const;
const LOCALES = ["system", "en", "zh"] as const;
const words = strings.general;

export function General({ settings }: { settings: Settings }) {
  const { start, outcome } = useAction();
  return (
    <>
      <h3>{words.theme}</h3>
      <SegmentedControl
        label={words.theme}
        options={THEMES}
        names={words.themes}
        value={settings.theme}
        onChange={(theme) => start(updateSettings({ theme }))}
      />
      <h3>{words.language}</h3>
      <SegmentedControl
        label={words.language}
        options={LOCALES}
        names={words.languages}
        value={settings.locale}
        onChange={(locale) => start(updateSettings({ locale }))}
      />
      {outcome}
      <OfflineSwitch on={settings.offline} />
      <SleepSettings settings={settings} />
      <h3>{words.dataFolder}</h3>
      <p className="hint">{words.dataFolderText}</p>
      <div className="setting-row">
        <code className="spacer">{settings.data_folder}</code>
        <CopyButton text={settings.data_folder} />
      </div>
    </>
  );
}

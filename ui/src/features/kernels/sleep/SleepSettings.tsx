// When idle kernels sleep.
import { updateSettings } from "@/entities/settings/store";
import type { Settings } from "@/shared/api/bindings";
import { useAction } from "@/shared/forms/useAction";
import { strings } from "./strings";

const words = strings.settings;
const TIMES = [0, 5, 15, 30, 60, 120, 480].map((minutes) => minutes * 60);
const SIZES = [1, 2, 4, 8, 16, 32, 64, 256].map((gibibytes) => gibibytes * 2 ** 30);

export function SleepSettings({ settings }: { settings: Settings }) {
  const { start, outcome } = useAction();
  return (
    <>
      <h3>{words.title}</h3>
      <p className="hint">{words.lead}</p>
      <div className="field-pair sleep-settings">
        <Amount
          label={words.after}
          presets={TIMES}
          value={settings.sleep_after_s}
          name={(seconds) => (seconds === 0 ? words.never : words.time(seconds))}
          onChange={(sleep_after_s) => start(updateSettings({ sleep_after_s }))}
        />
        <Amount
          label={words.limit}
          presets={SIZES}
          value={settings.sleep_limit_bytes}
          name={words.size}
          onChange={(sleep_limit_bytes) => start(updateSettings({ sleep_limit_bytes }))}
        />
      </div>
      {outcome}
    </>
  );
}

interface AmountProps {
  label: string;
  presets: number[];
  /** The settings file can hold a value that is not among the presets. */
  value: number;
  name: (amount: number) => string;
  onChange: (amount: number) => void;
}

function Amount({ label, presets, value, name, onChange }: AmountProps) {
  const amounts = [...new Set([...presets, value])].toSorted((a, b) => a - b);
  return (
    <label className="field">
      {label}
      <select className="input" value={value} onChange={(event) => onChange(Number(event.target.value))}>
        {amounts.map((amount) => (
          <option key={amount} value={amount}>
            {name(amount)}
          </option>
        ))}
      </select>
    </label>
  );
}

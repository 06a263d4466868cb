// A segmented control: a row of buttons of which one is selected.

interface Props<Option extends string> {
  label: string;
  options: readonly Option[];
  names: Record<NoInfer<Option>, string>;
  value: Option;
  onChange: (option: NoInfer<Option>) => void;
}

export function SegmentedControl<Option extends string>({ label, options, names, value, onChange }: Props<Option>) {
  return (
    <div className="choice" role="group" aria-label={label}>
      {options.map((option) => (
        <button
          key={option}
          type="button"
          value={option}
          aria-pressed={option === value}
          onClick={() => onChange(option)}
        >
          {names[option]}
        </button>
      ))}
    </div>
  );
}

// A line between two panes that can be moved. It uses pointer events, as HTML dragging blocks native file drops.

interface Props {
  label: string;
  value: number;
  range: { min: number; max: number; step: number };
  /** Converts a pointer position to a value. */
  valueAt: (x: number) => number;
  onMove: (value: number) => void;
  onReset: () => void;
}

export function Divider({ label, value, range: { min, max, step }, valueAt, onMove, onReset }: Props) {
  const move = (to: number) => onMove(Math.min(Math.max(to, min), max));
  const byKey: Partial<Record<string, number>> = {
    ArrowLeft: value - step,
    ArrowRight: value + step,
    Home: min,
    End: max,
  };
  return (
    <div
      className="divider"
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation="vertical"
      aria-valuemin={min}
      aria-valuemax={max}
      aria-valuenow={Math.round(value)}
      onMouseDown={(event) => event.preventDefault()}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && move(valueAt(event.clientX))}
      onDoubleClick={onReset}
      onKeyDown={({ key }) => {
        if (key === "Enter") onReset();
        else if (byKey[key] !== undefined) move(byKey[key]);
      }}
    />
  );
}

// A line between two panes that can be moved. It uses pointer events, as HTML dragging blocks native file drops.

interface Props {
  label: string;
  value: number;
  range: { least: number; most: number; step: number };
  /** Converts a pointer position to a value. */
  valueAt: (x: number) => number;
  onMove: (value: number) => void;
  onReset: () => void;
}

export function Divider({ label, value, range: { least, most, step }, valueAt, onMove, onReset }: Props) {
  const move = (to: number) => onMove(Math.min(Math.max(to, least), most));
  const byKey: Partial<Record<string, number>> = {
    ArrowLeft: value - step,
    ArrowRight: value + step,
    Home: least,
    End: most,
  };
  return (
    <div
      className="divider"
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation="vertical"
      aria-valuemin={least}
      aria-valuemax={most}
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

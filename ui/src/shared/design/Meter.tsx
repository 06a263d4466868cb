// A bar that shows a fraction of a total.

export function Meter({ label, part, whole }: { label: string; part: number; whole: number }) {
  const percent = whole > 0 ? Math.min((100 * part) / whole, 100) : 0;
  return (
    <span className="meter" role="meter" aria-label={label} aria-valuenow={Math.round(percent)}>
      <span style={{ width: `${percent}%` }} />
    </span>
  );
}

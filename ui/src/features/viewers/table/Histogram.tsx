// A column's values as bars.
import type { Bar } from "@/shared/api/bindings";

export function Histogram({ bars }: { bars: Bar[] }) {
  const max = Math.max(...bars.map(({ count }) => count), 1);
  return (
    <span className="histogram">
      {bars.map(({ label, count }, index) => (
        <span key={index} title={`${label}: ${count.toLocaleString()}`}>
          <span style={{ height: count && `max(${(count / max) * 100}%, 1px)` }} />
        </span>
      ))}
    </span>
  );
}

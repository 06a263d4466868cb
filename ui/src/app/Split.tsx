// Two panes with a divider that can be moved. It uses pointer events, as HTML dragging blocks native file drops.
import { useRef, useState, type ReactNode } from "react";
import { strings } from "./strings";

const SAVED = "split-percent";
const [LEAST, EVEN, MOST] = [25, 50, 75];
const KEY_STEPS: Record<string, number> = { ArrowLeft: -2, ArrowRight: 2 };

export function Split({ children: [left, right] }: { children: [ReactNode, ReactNode] }) {
  const box = useRef<HTMLElement>(null);
  const [percent, setPercent] = useState(() => Number(localStorage.getItem(SAVED)) || EVEN);

  function move(to: number) {
    const within = Math.min(Math.max(to, LEAST), MOST);
    setPercent(within);
    localStorage.setItem(SAVED, String(within));
  }

  return (
    <main
      ref={box}
      className="split"
      style={{ gridTemplateColumns: `minmax(340px, ${percent}fr) 1px minmax(380px, ${100 - percent}fr)` }}
    >
      {left}
      <div
        className="divider"
        role="separator"
        tabIndex={0}
        aria-label={strings.resize}
        aria-orientation="vertical"
        aria-valuenow={Math.round(percent)}
        onMouseDown={(event) => event.preventDefault()}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={(event) => {
          if (!box.current || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
          const { left, width } = box.current.getBoundingClientRect();
          move((100 * (event.clientX - left)) / width);
        }}
        onDoubleClick={() => move(EVEN)}
        onKeyDown={(event) => move(percent + (KEY_STEPS[event.key] ?? 0))}
      />
      {right}
    </main>
  );
}

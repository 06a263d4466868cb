// A figure as large as the window, to zoom into and move about.
import { Scan, ZoomIn, ZoomOut } from "lucide-react";
import { useEffect, useState, type KeyboardEvent, type WheelEvent } from "react";
import { Dialog } from "@/shared/design/Dialog";
import { IconButton } from "@/shared/design/IconButton";
import type { DialogProps } from "./FigureTools";
import { strings } from "./strings";

const FITTED = { scale: 1, x: 0, y: 0 };
const MAX_SCALE = 16;
const STEP = 1.5;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [60, 0],
  ArrowRight: [-60, 0],
  ArrowUp: [0, 60],
  ArrowDown: [0, -60],
};

export function ZoomDialog({ src, onClose }: DialogProps) {
  const [view, setView] = useState(FITTED);
  const [dragOffset, setDragOffset] = useState<{ x: number; y: number }>();

  const [stage, setStage] = useState<HTMLElement | null>(null);

  useEffect(() => {
    stage?.focus();
  }, [stage]);

  /** The point at (x, y) from the middle stays where it is. */
  const zoom = (factor: number, x = 0, y = 0) =>
    setView((old) => {
      const scale = Math.min(old.scale * factor, MAX_SCALE);
      const grown = scale / old.scale;
      return scale <= 1 ? FITTED : { scale, x: x - (x - old.x) * grown, y: y - (y - old.y) * grown };
    });

  function onWheel({ currentTarget, clientX, clientY, deltaY }: WheelEvent) {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    zoom(Math.exp(-deltaY / 400), clientX - left - width / 2, clientY - top - height / 2);
  }

  function onKeyDown({ key }: KeyboardEvent) {
    const [x, y] = ARROWS[key] ?? [0, 0];
    if (key === "+" || key === "=") zoom(STEP);
    else if (key === "-") zoom(1 / STEP);
    else setView(key === "0" ? FITTED : { ...view, x: view.x + x, y: view.y + y });
  }

  return (
    <Dialog title={strings.figure} className="figure-large" onClose={onClose}>
      <div
        ref={setStage}
        className="figure-stage"
        tabIndex={0}
        role="application"
        aria-label={strings.zoomKeys}
        onWheel={onWheel}
        onKeyDown={onKeyDown}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setDragOffset({ x: event.clientX - view.x, y: event.clientY - view.y });
        }}
        onPointerMove={(event) =>
          dragOffset && setView({ ...view, x: event.clientX - dragOffset.x, y: event.clientY - dragOffset.y })
        }
        onLostPointerCapture={() => setDragOffset(undefined)}
      >
        {/* Sized, not scaled, so that an SVG stays sharp. */}
        <img
          src={src}
          alt={strings.figure}
          draggable={false}
          style={{
            width: `${view.scale * 100}%`,
            height: `${view.scale * 100}%`,
            transform: `translate(calc(${view.x}px - 50%), calc(${view.y}px - 50%))`,
          }}
        />
      </div>
      <footer className="actions">
        <p className="hint spacer pointer-hint">{strings.zoomHint}</p>
        <p className="hint spacer key-hint">{strings.zoomKeys}</p>
        <IconButton icon={ZoomOut} label={strings.zoomOut} onClick={() => zoom(1 / STEP)} />
        <output>{Math.round(view.scale * 100)}%</output>
        <IconButton icon={ZoomIn} label={strings.zoomIn} onClick={() => zoom(STEP)} />
        <IconButton icon={Scan} label={strings.fit} onClick={() => setView(FITTED)} />
      </footer>
    </Dialog>
  );
}

// The size of a grid's scrolling box, and the row and pixel at its top left.
import { useEffect, useEffectEvent, useState, type KeyboardEvent } from "react";
import { clamp, ROW_PX, rowAt, scrollTopOf, type ScrollRange } from "./geometry";

export function useSize(box: HTMLElement | null) {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useEffect(() => {
    if (!box) return;
    const observer = new ResizeObserver(() => setSize({ width: box.clientWidth, height: box.clientHeight }));
    observer.observe(box);
    return () => observer.disconnect();
  }, [box]);
  return size;
}

/** The wheel and the keys move by rows, since one pixel of the scrollbar may stand for hundreds. */
export function useScrolling(
  box: HTMLElement | null,
  scrollRange: ScrollRange,
  setTop: (to: (top: number) => number) => void,
  initialLeft = 0,
) {
  const [left, setLeft] = useState(initialLeft);
  const move = (rows: number) =>
    setTop((top) => clamp(Math.min(top, scrollRange.lastTop) + rows, 0, scrollRange.lastTop));

  const onWheel = useEffectEvent((event: WheelEvent) => {
    if (event.ctrlKey || event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
    event.preventDefault();
    move(event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY / ROW_PX : event.deltaY);
  });
  useEffect(() => {
    const listener = (event: WheelEvent) => onWheel(event);
    box?.addEventListener("wheel", listener, { passive: false });
    return () => box?.removeEventListener("wheel", listener);
  }, [box]);

  return {
    left,
    onScroll() {
      // A box that is hidden forgets its position, and the grid puts it back.
      if (!box || box.clientHeight === 0) return;
      const { scrollTop, scrollLeft } = box;
      setLeft(scrollLeft);
      // A scroll event that only echoes our own `scrollTo` must not round the row position.
      setTop((top) => (Math.abs(scrollTop - scrollTopOf(top, scrollRange)) < 2 ? top : rowAt(scrollTop, scrollRange)));
    },
    onKeyDown(event: KeyboardEvent) {
      const { visibleRows, lastTop } = scrollRange;
      const steps = {
        ArrowDown: 1,
        ArrowUp: -1,
        PageDown: visibleRows,
        PageUp: -visibleRows,
        End: lastTop,
        Home: -lastTop,
      };
      if (!(event.key in steps)) return;
      event.preventDefault();
      move(steps[event.key as keyof typeof steps]);
    },
  };
}

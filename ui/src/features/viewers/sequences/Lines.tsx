// Coloured letters, and a scrolling box that draws only the lines in view.
import { memo, useLayoutEffect, useState, type ReactNode } from "react";
import { clamp, scrollTopOf, scrollRangeOf } from "@/shared/grid/geometry";
import { useScrolling, useSize } from "@/shared/grid/useViewport";

export const LETTER_PX = 13;
const PHRED_ZERO = 33;
const GOOD_PHRED = 40;

export const Letters = memo(function Letters({ letters, quality }: { letters: string; quality?: string }) {
  return [...letters].map((letter, at) => {
    const share = quality && clamp((quality.charCodeAt(at) - PHRED_ZERO) / GOOD_PHRED, 0, 1);
    return (
      <i
        key={at}
        data-letter={letter.toUpperCase()}
        style={quality ? { backgroundSize: `100% ${Number(share) * 100}%` } : {}}
      >
        {letter}
      </i>
    );
  });
});

export function useLinesBox() {
  const [box, setBox] = useState<HTMLDivElement | null>(null);
  return { box, setBox, ...useSize(box) };
}

interface Props extends ReturnType<typeof useLinesBox> {
  count: number;
  extent?: number;
  headPx?: number;
  children: (lines: number[], left: number) => ReactNode;
}

export function Lines({ box, setBox, width, height, count, extent, headPx = 0, children }: Props) {
  const [requestedTop, setTop] = useState(0);
  const scrollRange = scrollRangeOf(count, height, headPx);
  const { left, onScroll, onKeyDown } = useScrolling(box, scrollRange, setTop);
  const top = Math.min(requestedTop, scrollRange.lastTop);
  const scrollTop = scrollTopOf(top, scrollRange);
  useLayoutEffect(() => {
    if (box && Math.abs(box.scrollTop - scrollTop) >= 1) box.scrollTo({ top: scrollTop });
  }, [box, scrollTop]);

  const first = Math.floor(top);
  const lines = Array.from(
    { length: clamp(count - first, 0, scrollRange.visibleRows + 1) },
    (_, offset) => first + offset,
  );
  return (
    <div ref={setBox} className="grid-box" tabIndex={0} onScroll={onScroll} onKeyDown={onKeyDown}>
      <div className="grid-extent" style={{ width: extent, height: `calc(100% + ${scrollRange.pixels}px)` }}>
        <div className="grid-view" style={{ width, height }}>
          {children(lines, left)}
        </div>
      </div>
    </div>
  );
}

// Keeps a clicked step or number where it is on screen, when what it opens narrows the conversation.
import { useEffect, useRef, type MouseEvent, type RefObject } from "react";
import type { LongFeedHandle } from "@/shared/design/LongFeed";

/** A pane that opens later than this did not open because of the click. */
const OPENING_MS = 5000;

/** Returns the handler for clicks in `pane`. */
export function useSteadyClick(pane: RefObject<HTMLElement | null>, feed: RefObject<LongFeedHandle | null>) {
  const clicked = useRef<{ element: Element; top: number; time: number }>(undefined);

  useEffect(() => {
    function putBack() {
      const { element, top = 0, time = 0 } = clicked.current ?? {};
      const viewport = element?.closest(".feed-viewport");
      if (!element || !viewport || performance.now() - time > OPENING_MS) return;
      const moved = element.getBoundingClientRect().top - top;
      if (Math.abs(moved) < 1) return;
      feed.current?.stopFollowing();
      viewport.scrollTop += moved;
    }
    // The feed lays out its rows in the same frame, so this waits for the next.
    const observer = new ResizeObserver(() => requestAnimationFrame(putBack));
    if (pane.current) observer.observe(pane.current);
    return () => observer.disconnect();
  }, [pane, feed]);

  return ({ target }: MouseEvent) => {
    const element = target instanceof Element ? target.closest(".feed-row :is(button, a, [role=link])") : null;
    clicked.current = element
      ? { element, top: element.getBoundingClientRect().top, time: performance.now() }
      : undefined;
  };
}

// A scrolling list that sticks to its end while the user is scrolled to the end.
import { ArrowDown } from "lucide-react";
import { useImperativeHandle, useLayoutEffect, useRef, useState, type ReactNode, type Ref } from "react";
import { IconButton } from "./IconButton";
import { strings } from "./strings";

const NEAR_PX = 24;

export interface FeedHandle {
  follow: () => void;
  /** Stops sticking to the end, while the user works in the middle of the list. */
  stopFollowing: () => void;
  /** Holds the view still while `load` adds items above it. */
  prepend: (load: () => Promise<unknown>) => Promise<void>;
}

export function Feed({ ref, fromTop, children }: { ref: Ref<FeedHandle>; fromTop?: boolean; children: ReactNode }) {
  const viewport = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const following = useRef(!fromTop);
  const lastTop = useRef(0);
  const heldFromEnd = useRef<number | null>(null);
  const [isAwayFromEnd, setAwayFromEnd] = useState(false);

  function follow() {
    following.current = true;
    viewport.current?.scrollTo({ top: viewport.current.scrollHeight });
  }

  useImperativeHandle(ref, () => ({
    follow,
    stopFollowing: () => (following.current = false),
    async prepend(load) {
      const view = viewport.current;
      if (!view) return;
      following.current = false;
      heldFromEnd.current = view.scrollHeight - view.scrollTop;
      // Figures get their height a moment after they are mounted.
      await load().finally(() => setTimeout(() => (heldFromEnd.current = null), 300));
    },
  }));

  useLayoutEffect(() => {
    const view = viewport.current;
    if (!view || !content.current) return;
    const observer = new ResizeObserver(() => {
      if (heldFromEnd.current !== null) view.scrollTop = view.scrollHeight - heldFromEnd.current;
      // The user may have scrolled up before the scroll event has fired. That must not be undone.
      else if (following.current && (view.scrollTop >= lastTop.current || isAtEnd(view))) {
        view.scrollTop = view.scrollHeight;
        lastTop.current = view.scrollTop;
      }
      setAwayFromEnd(!following.current && !isAtEnd(view));
    });
    observer.observe(view);
    observer.observe(content.current);
    return () => observer.disconnect();
  }, []);

  function onScroll(view: HTMLElement) {
    // New content also moves the end away, so only scrolling upwards stops the following.
    if (isAtEnd(view)) following.current = true;
    else if (view.scrollTop < lastTop.current) following.current = false;
    lastTop.current = view.scrollTop;
    setAwayFromEnd(!following.current);
  }

  return (
    <div className="feed">
      <div ref={viewport} className="feed-viewport" onScroll={(event) => onScroll(event.currentTarget)}>
        <div ref={content} className="feed-content">
          {children}
        </div>
      </div>
      {isAwayFromEnd && (
        <IconButton className="icon-button to-end" icon={ArrowDown} label={strings.toBottom} onClick={follow} />
      )}
    </div>
  );
}

const isAtEnd = (view: HTMLElement) => view.scrollHeight - view.scrollTop - view.clientHeight <= NEAR_PX;

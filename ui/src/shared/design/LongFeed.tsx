// A virtualised feed: only the rows near the viewport are rendered.
import { ArrowDown } from "lucide-react";
import {
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
  type ReactNode,
  type Ref,
} from "react";
import { flushSync } from "react-dom";
import { Boundary } from "./Boundary";
import type { FeedHandle } from "./Feed";
import { IconButton } from "./IconButton";
import { Scroller, type Sight } from "./scroller";
import { strings } from "./strings";

export type LongFeedHandle = Pick<FeedHandle, "follow" | "stay">;

interface Props {
  ref: Ref<LongFeedHandle>;
  keys: string[];
  /** The assumed height of a row that has not been rendered yet, in pixels. */
  usualHeight: number;
  fromTop?: boolean;
  /** The key of a row that stays mounted wherever the list is scrolled. */
  kept?: string | null;
  /** The row to scroll to and highlight. A new object triggers that again. */
  target?: { key: string };
  onNearTop: () => void;
  children: (index: number) => ReactNode;
}

const MARKED_MS = 4000;
const UNSEEN: Sight = { drawn: [], away: false, nearTop: false };
const same = (a: Sight, b: Sight) => a.away === b.away && a.nearTop === b.nearTop && a.drawn.join() === b.drawn.join();

export function LongFeed({ ref, keys, usualHeight, fromTop, kept, target, onNearTop, children }: Props) {
  const viewport = useRef<HTMLDivElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const scroller = useRef<Scroller>(null);
  const [sight, setSight] = useState(UNSEEN);

  function settle() {
    const now = scroller.current?.settle();
    if (now && !same(now, sight)) setSight(now);
  }

  function follow() {
    scroller.current?.follow(true);
    settle();
  }

  useImperativeHandle(ref, () => ({ follow, stay: () => scroller.current?.follow(false) }));

  useLayoutEffect(() => {
    if (!viewport.current || !list.current) return;
    scroller.current ??= new Scroller(viewport.current, list.current, usualHeight, !fromTop);
    scroller.current.setKeys(keys);
  }, [keys, usualHeight, fromTop]);

  useLayoutEffect(() => {
    if (target) scroller.current?.goTo(target.key);
  }, [target]);

  useLayoutEffect(() => {
    settle();
  });

  const resized = useEffectEvent(settle);
  const rows = keys.flatMap((key, index) => (key === kept || sight.drawn.includes(key) ? [{ key, index }] : []));
  const onPage = rows.map(({ key }) => key).join();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => resized());
    for (const box of [viewport.current, ...(list.current?.children ?? [])]) if (box) observer.observe(box);
    return () => observer.disconnect();
  }, [onPage]);

  const readEarlier = useEffectEvent(onNearTop);
  useEffect(() => {
    if (sight.nearTop) readEarlier();
  }, [sight.nearTop, keys]);

  const [faded, setFaded] = useState<Props["target"]>();
  useEffect(() => {
    if (!target) return;
    const timer = setTimeout(() => setFaded(target), MARKED_MS);
    return () => clearTimeout(timer);
  }, [target]);

  return (
    <div className="feed">
      {/* The rows that come into view are drawn in the same frame. */}
      <div ref={viewport} className="feed-viewport" onScroll={() => flushSync(settle)}>
        <div className="feed-content">
          <div ref={list} className="feed-rows">
            {rows.map(({ key, index }) => (
              <div
                key={key}
                className="feed-row"
                data-key={key}
                data-revealed={key === target?.key && target !== faded}
                onFocus={() => scroller.current?.touch(key)}
                onPointerDown={() => scroller.current?.touch(key)}
              >
                <Boundary>{children(index)}</Boundary>
              </div>
            ))}
          </div>
        </div>
      </div>
      {sight.away && (
        <IconButton className="icon-button to-end" icon={ArrowDown} label={strings.toBottom} onClick={follow} />
      )}
    </div>
  );
}

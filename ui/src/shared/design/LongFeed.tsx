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
import { ErrorBoundary } from "./ErrorBoundary";
import type { FeedHandle } from "./Feed";
import { IconButton } from "./IconButton";
import { Scroller, type ViewState } from "./scroller";
import { strings } from "./strings";

export type LongFeedHandle = Pick<FeedHandle, "follow" | "stopFollowing">;

interface Props {
  ref: Ref<LongFeedHandle>;
  keys: string[];
  /** The assumed height of a row that has not been rendered yet, in pixels. */
  estimatedRowHeight: number;
  fromTop?: boolean;
  /** Whether rows are still being loaded below the last. */
  hasMoreBelow?: boolean;
  /** The row to start at. Only its first value counts. */
  startKey?: string;
  /** Gets the row at the top of the view, or null at the top of the list. */
  onTopRow?: (key: string | null) => void;
  /** The key of a row that stays mounted wherever the list is scrolled. */
  pinnedKey?: string | null;
  /** The row to scroll to and highlight. A new object triggers that again. */
  target?: { key: string };
  onNearTop: () => void;
  children: (index: number) => ReactNode;
}

const HIGHLIGHT_MS = 4000;
const INITIAL_VIEW_STATE: ViewState = { renderedKeys: [], isAwayFromEnd: false, nearTop: false };
const isSameViewState = (a: ViewState, b: ViewState) =>
  a.isAwayFromEnd === b.isAwayFromEnd &&
  a.nearTop === b.nearTop &&
  a.topKey === b.topKey &&
  a.renderedKeys.join() === b.renderedKeys.join();

export function LongFeed({ ref, keys, estimatedRowHeight, fromTop, pinnedKey, target, children, ...props }: Props) {
  const { hasMoreBelow = false, onTopRow, onNearTop } = props;
  const [startKey] = useState(props.startKey);
  const viewport = useRef<HTMLDivElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const scroller = useRef<Scroller>(null);
  const [viewState, setViewState] = useState(INITIAL_VIEW_STATE);

  function syncView() {
    const now = scroller.current?.update();
    if (now && !isSameViewState(now, viewState)) setViewState(now);
  }

  function follow() {
    scroller.current?.follow(true);
    syncView();
  }

  useImperativeHandle(ref, () => ({ follow, stopFollowing: () => scroller.current?.follow(false) }));

  useLayoutEffect(() => {
    if (!viewport.current || !list.current) return;
    scroller.current ??= new Scroller(viewport.current, list.current, estimatedRowHeight, !fromTop, startKey);
    scroller.current.setKeys(keys, hasMoreBelow);
  }, [keys, estimatedRowHeight, fromTop, startKey, hasMoreBelow]);

  useLayoutEffect(() => {
    if (target) scroller.current?.goTo(target.key);
  }, [target]);

  useLayoutEffect(() => {
    syncView();
  });

  const resized = useEffectEvent(syncView);
  const rows = keys.flatMap((key, index) =>
    key === pinnedKey || viewState.renderedKeys.includes(key) ? [{ key, index }] : [],
  );
  const mountedKeys = rows.map(({ key }) => key).join();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => resized());
    for (const box of [viewport.current, ...(list.current?.children ?? [])]) if (box) observer.observe(box);
    return () => observer.disconnect();
  }, [mountedKeys]);

  const readEarlier = useEffectEvent(onNearTop);
  useEffect(() => {
    if (viewState.nearTop) readEarlier();
  }, [viewState.nearTop, keys]);

  const reportTopRow = useEffectEvent((key: string | null) => onTopRow?.(key));
  useEffect(() => {
    if (viewState.topKey !== undefined) reportTopRow(viewState.topKey);
  }, [viewState.topKey]);

  const [faded, setFaded] = useState<Props["target"]>();
  useEffect(() => {
    if (!target) return;
    const timer = setTimeout(() => setFaded(target), HIGHLIGHT_MS);
    return () => clearTimeout(timer);
  }, [target]);

  return (
    <div className="feed">
      {/* The rows that come into view are drawn in the same frame. */}
      <div ref={viewport} className="feed-viewport" onScroll={() => flushSync(syncView)}>
        <div className="feed-content">
          <div ref={list} className="feed-rows">
            {rows.map(({ key, index }) => (
              <div
                key={key}
                className="feed-row"
                data-key={key}
                data-revealed={key === target?.key && target !== faded}
                onFocus={() => scroller.current?.markActive(key)}
                onPointerDown={() => scroller.current?.markActive(key)}
              >
                <ErrorBoundary>{children(index)}</ErrorBoundary>
              </div>
            ))}
          </div>
        </div>
      </div>
      {viewState.isAwayFromEnd && (
        <IconButton className="icon-button to-end" icon={ArrowDown} label={strings.toBottom} onClick={follow} />
      )}
    </div>
  );
}

// Decides which rows of a long list are rendered, and keeps the scroll position while rows mount, unmount and resize.

const NEAR_END_PX = 24;
/** Rows this far beyond the view are drawn too, so that figures have their height before they are seen. */
const MARGIN_PX = 600;
/** Earlier rows are requested when the view is this close to the top. */
const NEAR_TOP_PX = 1500;
/** The gap left above a row that was scrolled to. */
const TARGET_GAP_PX = 12;

export interface ViewState {
  /** The keys of the rows to draw. */
  renderedKeys: string[];
  isAwayFromEnd: boolean;
  nearTop: boolean;
  /** The row at the top of the view. Null at the top of the list, and undefined until the starting row has come. */
  topKey?: string | null;
}

/** Rows stay in normal flow. Their top margins take up the space of the rows that are not rendered. */
export class Scroller {
  private keys: string[] = [];
  private readonly heights = new Map<string, number>();
  /** The row that must not move on screen, and where in the list it was. */
  private anchor: { key: string; top: number } | undefined;
  private targetKey: string | undefined;
  private activeKey: string | undefined;
  /** The last scroll position as the browser rounded it, and unrounded so that rounding errors do not add up. */
  private lastScrollTop = 0;
  private exactScrollTop = 0;
  private hasMoreBelow = false;
  private hidden = false;
  private viewHeight = 0;

  constructor(
    private readonly view: HTMLElement,
    private readonly list: HTMLElement,
    private readonly estimatedRowHeight: number,
    private following: boolean,
    /** The row to start at once it is in the list, unless the view has been moved by then. */
    private startKey?: string,
  ) {}

  /** While more rows are loading below, the end of the list is not yet an end that scrolling sticks to. */
  setKeys(keys: string[], hasMoreBelow: boolean) {
    this.hasMoreBelow = hasMoreBelow;
    this.keys = keys;
  }

  follow(following: boolean) {
    this.lastScrollTop = this.exactScrollTop = this.view.scrollTop;
    this.following = following;
    if (following) this.startKey = undefined;
  }

  goTo(key: string) {
    this.targetKey = key;
    this.startKey = undefined;
  }

  /** The row that the user last interacted with stays mounted, so it keeps its focus and state. */
  markActive(key: string) {
    this.activeKey = key;
  }

  /** Call after anything has scrolled or resized. Returns undefined while the list is hidden. */
  update(): ViewState | undefined {
    const { view } = this;
    if (view.clientHeight === 0) {
      this.hidden = true;
      return undefined;
    }
    this.trackUserScroll();
    const tops = this.layOut();
    const origin = this.list.offsetTop;
    const topOf = (key: string | undefined) => (key === undefined ? undefined : tops[this.keys.indexOf(key)]);

    const targetTop = topOf(this.targetKey ?? this.startKey);
    if (targetTop !== undefined || !this.hasMoreBelow) this.startKey = undefined;
    const anchorTop = topOf(this.anchor?.key);
    if (targetTop !== undefined) {
      this.exactScrollTop = origin + targetTop - TARGET_GAP_PX;
      this.following = false;
      this.activeKey = this.targetKey;
      this.targetKey = undefined;
    } else if (this.following) this.exactScrollTop = Infinity;
    else if (this.anchor && anchorTop !== undefined) this.exactScrollTop += anchorTop - this.anchor.top;
    const end = view.scrollHeight - view.clientHeight;
    this.exactScrollTop = Math.max(0, Math.min(this.exactScrollTop, end));
    if (Math.abs(view.scrollTop - this.exactScrollTop) >= 1) view.scrollTop = Math.round(this.exactScrollTop);
    this.lastScrollTop = view.scrollTop;

    const from = this.exactScrollTop - origin;
    const within = (margin: number) =>
      this.keys.filter(
        (_, at) => (tops[at + 1] ?? 0) > from - margin && (tops[at] ?? 0) < from + view.clientHeight + margin,
      );
    const visible = within(0);
    // Prefer a measured row as the anchor: one that has not been measured is about to change size.
    const key =
      visible.find((rowKey) => rowKey === this.activeKey) ??
      visible.find((rowKey) => this.heights.has(rowKey)) ??
      visible[0];
    this.anchor = key === undefined ? undefined : { key, top: topOf(key) ?? 0 };
    const topKey = from > 0 ? this.keys.find((_, at) => (tops[at + 1] ?? 0) > from + TARGET_GAP_PX + 1) : null;
    return {
      topKey: this.startKey === undefined ? topKey : undefined,
      renderedKeys: this.activeKey === undefined ? within(MARGIN_PX) : [...within(MARGIN_PX), this.activeKey],
      isAwayFromEnd: !this.following && end - this.exactScrollTop > NEAR_END_PX,
      nearTop: from < NEAR_TOP_PX,
    };
  }

  private trackUserScroll() {
    const { scrollTop, scrollHeight, clientHeight } = this.view;
    const moved = scrollTop - this.lastScrollTop;
    const distanceToEnd = scrollHeight - clientHeight - scrollTop;
    // Not every scroll is the user's. The browser resets a hidden list to the top, and scrolls up when the
    // content shrinks or the viewport grows, even if new rows have since moved the end away again.
    const grew = clientHeight > this.viewHeight;
    const byUser = !this.hidden && moved !== 0 && !(moved < 0 && (distanceToEnd < 1 || grew));
    this.hidden = false;
    this.viewHeight = clientHeight;
    if (!byUser) return;
    this.exactScrollTop = scrollTop;
    this.startKey = undefined;
    this.following = moved > 0 && (this.following || (distanceToEnd <= NEAR_END_PX && !this.hasMoreBelow));
  }

  /** Returns the top of each row, followed by the bottom of the last. */
  private layOut(): number[] {
    const rows = new Map<string, HTMLElement>();
    for (const row of this.list.children) {
      if (!(row instanceof HTMLElement) || row.dataset.key === undefined) continue;
      rows.set(row.dataset.key, row);
      this.heights.set(row.dataset.key, row.getBoundingClientRect().height);
    }
    const tops = [0];
    let top = 0;
    let drawnTo = 0;
    for (const key of this.keys) {
      const row = rows.get(key);
      if (row) row.style.marginTop = `${top - drawnTo}px`;
      top += this.heights.get(key) ?? this.estimatedRowHeight;
      tops.push(top);
      if (row) drawnTo = top;
    }
    this.list.style.height = `${top}px`;
    return tops;
  }
}

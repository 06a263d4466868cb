// Decides which rows of a long list are rendered, and keeps the scroll position while rows mount, unmount and resize.

const NEAR_END_PX = 24;
/** Rows this far beyond the view are drawn too, so that figures have their height before they are seen. */
const MARGIN_PX = 600;
/** Earlier rows are requested when the view is this close to the top. */
const NEAR_TOP_PX = 1500;
/** The gap left above a row that was scrolled to. */
const LEAD_PX = 12;

export interface Sight {
  /** The keys of the rows to draw. */
  drawn: string[];
  away: boolean;
  nearTop: boolean;
}

/** Rows stay in normal flow. Their top margins take up the space of the rows that are not rendered. */
export class Scroller {
  private keys: string[] = [];
  private readonly heights = new Map<string, number>();
  /** The row that must not move on screen, and where in the list it was. */
  private anchor: { key: string; top: number } | undefined;
  private wanted: string | undefined;
  private touched: string | undefined;
  /** The last scroll position as the browser rounded it, and unrounded so that rounding errors do not add up. */
  private seen = 0;
  private exact = 0;
  private hidden = false;
  private height = 0;

  constructor(
    private readonly view: HTMLElement,
    private readonly list: HTMLElement,
    private readonly usualHeight: number,
    private following: boolean,
  ) {}

  setKeys(keys: string[]) {
    this.keys = keys;
  }

  follow(following: boolean) {
    this.seen = this.exact = this.view.scrollTop;
    this.following = following;
  }

  goTo(key: string) {
    this.wanted = key;
  }

  /** The row that the user last interacted with stays mounted, so it keeps its focus and state. */
  touch(key: string) {
    this.touched = key;
  }

  /** Call after anything has scrolled or resized. Returns undefined while the list is hidden. */
  settle(): Sight | undefined {
    const { view } = this;
    if (view.clientHeight === 0) {
      this.hidden = true;
      return undefined;
    }
    this.noteScrolling();
    const tops = this.layOut();
    const origin = this.list.offsetTop;
    const topOf = (key: string | undefined) => (key === undefined ? undefined : tops[this.keys.indexOf(key)]);

    const wantedTop = topOf(this.wanted);
    const anchorTop = topOf(this.anchor?.key);
    if (wantedTop !== undefined) {
      this.exact = origin + wantedTop - LEAD_PX;
      this.following = false;
      this.touched = this.wanted;
      this.wanted = undefined;
    } else if (this.following) this.exact = Infinity;
    else if (this.anchor && anchorTop !== undefined) this.exact += anchorTop - this.anchor.top;
    const end = view.scrollHeight - view.clientHeight;
    this.exact = Math.max(0, Math.min(this.exact, end));
    if (Math.abs(view.scrollTop - this.exact) >= 1) view.scrollTop = Math.round(this.exact);
    this.seen = view.scrollTop;

    const from = this.exact - origin;
    const within = (margin: number) =>
      this.keys.filter(
        (_, at) => (tops[at + 1] ?? 0) > from - margin && (tops[at] ?? 0) < from + view.clientHeight + margin,
      );
    const visible = within(0);
    // Prefer a measured row as the anchor: one that has not been measured is about to change size.
    const key =
      visible.find((one) => one === this.touched) ?? visible.find((one) => this.heights.has(one)) ?? visible[0];
    this.anchor = key === undefined ? undefined : { key, top: topOf(key) ?? 0 };
    return {
      drawn: this.touched === undefined ? within(MARGIN_PX) : [...within(MARGIN_PX), this.touched],
      away: !this.following && end - this.exact > NEAR_END_PX,
      nearTop: from < NEAR_TOP_PX,
    };
  }

  private noteScrolling() {
    const { scrollTop, scrollHeight, clientHeight } = this.view;
    const moved = scrollTop - this.seen;
    const left = scrollHeight - clientHeight - scrollTop;
    // Not every scroll is the user's. The browser resets a hidden list to the top, and scrolls up when the
    // content shrinks or the viewport grows, even if new rows have since moved the end away again.
    const grew = clientHeight > this.height;
    const byReader = !this.hidden && moved !== 0 && !(moved < 0 && (left < 1 || grew));
    this.hidden = false;
    this.height = clientHeight;
    if (!byReader) return;
    this.exact = scrollTop;
    this.following = moved > 0 && (this.following || left <= NEAR_END_PX);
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
      top += this.heights.get(key) ?? this.usualHeight;
      tops.push(top);
      if (row) drawnTo = top;
    }
    this.list.style.height = `${top}px`;
    return tops;
  }
}

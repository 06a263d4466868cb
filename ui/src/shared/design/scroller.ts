// Decides which rows of a long list are on the page, and holds the view still while rows come, go and change size.

const NEAR_END_PX = 24;
/** Rows this far beyond the view are drawn too, so that figures have their height before they are seen. */
const MARGIN_PX = 600;
/** Earlier rows are asked for this long before the top is reached. */
const NEAR_TOP_PX = 1500;
/** What is left above a row that was scrolled to. */
const LEAD_PX = 12;

export interface Sight {
  /** The keys of the rows to draw. */
  drawn: string[];
  away: boolean;
  nearTop: boolean;
}

/** The rows stay in the flow of the page. Their margins stand in for those that are not drawn. */
export class Scroller {
  private keys: string[] = [];
  private readonly heights = new Map<string, number>();
  /** The row that must not move on screen, and where in the list it was. */
  private anchor: { key: string; top: number } | undefined;
  private wanted: string | undefined;
  private touched: string | undefined;
  /** Where the view was left: as the browser rounded it, and exactly, so that roundings do not add up. */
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

  /** The row that was last worked in keeps its focus and its state however far away it is scrolled. */
  touch(key: string) {
    this.touched = key;
  }

  /** To be called after anything has scrolled or changed size. Gives nothing while the list is not displayed. */
  settle(): Sight | undefined {
    const { view } = this;
    if (view.clientHeight === 0) return void (this.hidden = true);
    this.noteScrolling();
    const tops = this.layOut();
    const origin = this.list.offsetTop;
    const topOf = (key: string | undefined) => (key === undefined ? undefined : tops[this.keys.indexOf(key)]);

    const [wantedTop, anchorTop] = [topOf(this.wanted), topOf(this.anchor?.key)];
    if (wantedTop !== undefined) {
      [this.exact, this.following, this.touched] = [origin + wantedTop - LEAD_PX, false, this.wanted];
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
    // A row that has been measured is where it seems to be, and one that has not is about to change size.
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
    const [moved, left] = [scrollTop - this.seen, scrollHeight - clientHeight - scrollTop];
    // The browser moves the view too: to the top of a list that was hidden, and up when the end comes closer.
    // A view that grew has moved up as well, though new rows may have taken the end away again by now.
    const grew = clientHeight > this.height;
    const byReader = !this.hidden && moved !== 0 && !(moved < 0 && (left < 1 || grew));
    [this.hidden, this.height] = [false, clientHeight];
    if (!byReader) return;
    this.exact = scrollTop;
    this.following = moved > 0 && (this.following || left <= NEAR_END_PX);
  }

  /** Gives the top of each row, and then the bottom of the last. */
  private layOut(): number[] {
    const rows = new Map<string, HTMLElement>();
    for (const row of this.list.children) {
      if (!(row instanceof HTMLElement) || row.dataset.key === undefined) continue;
      rows.set(row.dataset.key, row);
      this.heights.set(row.dataset.key, row.getBoundingClientRect().height);
    }
    const tops = [0];
    let [top, drawnTo] = [0, 0];
    for (const key of this.keys) {
      const row = rows.get(key);
      if (row) row.style.marginTop = `${top - drawnTo}px`;
      tops.push((top += this.heights.get(key) ?? this.usualHeight));
      if (row) drawnTo = top;
    }
    this.list.style.height = `${top}px`;
    return tops;
  }
}

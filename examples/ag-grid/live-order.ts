import { argsortBy, columnOf, updateOrder } from 'wgsort';

export interface View<Item> {
  /** At least one. */
  keys: { key: (item: Item) => string | number | Date | null; descending: boolean }[];
  passes?: (item: Item) => boolean;
}

/** Keeps the row numbers of `items` in order while a feed replaces and appends rows. */
export class LiveOrder<Item> {
  order: Uint32Array = new Uint32Array();
  private readonly items: Item[];
  private readonly onOrder: (changes: number, ms: number) => void;
  private view: View<Item>;
  private sortedFor: View<Item> | undefined;
  private passing: boolean[] = [];
  private readonly waiting = new Map<number, Item>();
  /** What the changed rows held when `order` was made. */
  private readonly replaced = new Map<number, Item>();
  private newest = Promise.resolve();
  private isQueued = false;

  constructor(items: Item[], view: View<Item>, onOrder: (changes: number, ms: number) => void) {
    this.items = items;
    this.view = view;
    this.onOrder = onOrder;
  }

  /** Resolves once `order` is that of `view`, or of a later one. */
  show(view: View<Item> = this.view): Promise<void> {
    this.view = view;
    return this.request();
  }

  /** Resolves once `items` and `order` have these rows. */
  put(rows: Iterable<[row: number, item: Item]>): Promise<void> {
    // They wait their turn: a key that changed during a call could misplace other rows.
    for (const [row, item] of rows) this.waiting.set(row, item);
    return this.request();
  }

  /** The items at some places of `order`, which are in order during a call too. */
  slice(start: number, end: number): Item[] {
    const rows = this.order.subarray(start, end);
    return Array.from(rows, (row) => this.replaced.get(row) ?? this.items[row]);
  }

  /** No call is aborted. All that arrives during one shares the next, so nothing starves. */
  private request(): Promise<void> {
    if (!this.isQueued) {
      this.isQueued = true;
      const run = () => this.catchUp();
      this.newest = this.newest.then(run, run);
    }
    return this.newest;
  }

  private async catchUp(): Promise<void> {
    this.isQueued = false;
    const { items, view } = this;
    const start = performance.now();
    const changed = [...this.waiting.keys()];
    for (const [row, item] of this.waiting) {
      if (!this.replaced.has(row)) this.replaced.set(row, items[row]);
      items[row] = item;
    }
    this.waiting.clear();

    const isNewView = this.sortedFor !== view;
    // After a failure the old order cannot be trusted.
    this.sortedFor = undefined;
    const rows = view.passes && this.filter(view.passes, isNewView ? items.keys() : changed);
    const by = view.keys.map(({ key, descending }) => ({ keys: columnOf(items, key), descending }));
    this.order = await (isNewView
      ? argsortBy(by, { rows })
      : updateOrder(this.order, by, changed, { rows }));
    this.sortedFor = view;
    this.replaced.clear();
    this.onOrder(changed.length, performance.now() - start);
  }

  /** The rows that pass, of which only those `inDoubt` are tested again. */
  private filter(passes: (item: Item) => boolean, inDoubt: Iterable<number>): Uint32Array {
    const { items, passing } = this;
    for (const row of inDoubt) passing[row] = passes(items[row]);
    const rows = new Uint32Array(items.length);
    let count = 0;
    for (let row = 0; row < items.length; row++) if (passing[row]) rows[count++] = row;
    return rows.subarray(0, count);
  }
}

// A plain array, or a key of each item in one.

import { refuse } from '../arguments.js';
import { inBatches, inTimedBatches, type Task } from '../task.js';
import { gatherItems, plainArray, positions, type RowNumbers } from './arrays.js';
import { checkName } from './names.js';
import { isPath, pathReader, readAt, siteOf } from './property.js';
import type { Buffers, ColumnOptions, Reader, Snapshot } from './reader.js';
import { DATE, type Exact, exactOf, Instant, kindOf, timeOf } from './value.js';
import { readValues } from './values.js';

export type Key = PropertyKey | ((item: unknown) => unknown);

export const KEY_KINDS = 'a number, bigint, boolean, date, string, Uint8Array or null';
/** Stands for a key function's `undefined`, since that marks the items that it has not been given. */
const UNDEFINED = /* @__PURE__ */ Symbol();

const PAGE_BITS = 8;

/** Runs `key` at most once an item. */
function remembering(items: readonly unknown[], key: (item: unknown) => unknown) {
  // In pages, since one array that is filled out of order becomes a hash table.
  const pages: unknown[][] = plainArray((items.length >> PAGE_BITS) + 1);
  return (row: number): unknown => {
    pages[row >> PAGE_BITS] ??= plainArray(Math.min(items.length, 1 << PAGE_BITS));
    const [page, at] = [pages[row >> PAGE_BITS] as unknown[], row & ((1 << PAGE_BITS) - 1)];
    let value = page[at];
    if (value === undefined) {
      value = key(items[row]);
      page[at] = value === undefined ? UNDEFINED : value;
    }
    return value === UNDEFINED ? undefined : value;
  };
}

export class PlainReader implements Reader {
  readonly length: number;
  readonly isCostly = true;
  /** Whether a NaN has been taken for a null, as it is unless `nan` is given. */
  hasMetNaN = false;
  private readonly validity: Uint8Array | undefined;
  /** Negative unless the key is a plain name. */
  private readonly site: number;
  private readonly compute: ((row: number) => unknown) | undefined;

  constructor(
    readonly name: string,
    private readonly items: readonly unknown[],
    readonly options: ColumnOptions,
    private readonly key?: Key,
    /** Whether the key comes after another, where a word for a direction is likely meant as one. */
    private readonly isLater = false,
  ) {
    this.length = items.length;
    this.validity = options.validity;
    this.site = key === undefined || typeof key === 'function' || isPath(key) ? -1 : siteOf(key);
    this.compute = isPath(key)
      ? pathReader(items, key)
      : typeof key === 'function'
        ? remembering(items, key)
        : undefined;
  }

  *prepare(rows: Uint32Array | undefined): Task {
    const { items, key } = this;
    if (key !== undefined && typeof key !== 'function')
      yield* checkName(items, rows, key, this.isLater);
  }

  /** The key as the caller holds it. */
  raw(row: number): unknown {
    if (this.compute !== undefined) return this.compute(row);
    const item = this.items[row] as Record<PropertyKey, unknown> | undefined;
    if (this.site < 0 || item === undefined || item === null) return item;
    return readAt(this.site, item, this.key as PropertyKey);
  }

  /** In short loops, in which the processor can wait for many items at once. */
  raws(rows: Uint32Array): unknown[] {
    const [{ items, site, key }, raws] = [this, plainArray(rows.length)];
    for (let at = 0; at < rows.length; at++) raws[at] = items[rows[at] as number];
    for (let at = 0; at < rows.length && key !== undefined; at++) {
      const item = raws[at] as Record<PropertyKey, unknown> | undefined;
      raws[at] =
        site >= 0 && item ? readAt(site, item, key as PropertyKey) : this.raw(rows[at] as number);
    }
    return raws;
  }

  at(row: number): Exact {
    if (this.validity !== undefined && this.validity[row] === 0) return null;
    const raw = this.raw(row);
    return typeof raw === 'string' || (typeof raw === 'number' && !Number.isNaN(raw))
      ? raw
      : this.keyOf(raw, row);
  }

  keyOf(raw: unknown, row: number): Exact {
    const key = exactOf(raw);
    if (key === undefined) this.refuseKey(raw, row);
    if (typeof key !== 'number' || !Number.isNaN(key) || this.options.nan) return key;
    this.hasMetNaN = true;
    return null;
  }

  private refuseKey(raw: unknown, row: number): never {
    const [{ key }, item] = [this, `${this.name}[${row}]`];
    const place =
      key === undefined
        ? item
        : typeof key === 'function'
          ? `the key of ${item}`
          : `${item}.${String(key)}`;
    let hint =
      key === undefined ? 'sortBy and columnOf take objects' : 'give a key that is one of those';
    if (Array.isArray(raw) && typeof key === 'function')
      hint = 'for several keys, give a list: [(item) => item.a, (item) => item.b]';
    return refuse(place, raw, `${KEY_KINDS}: ${hint}`);
  }

  choosesRows(): boolean {
    return true;
  }

  read(rows: Uint32Array | undefined, needsValues: boolean): Task<Buffers> {
    return readValues(this, rows, needsValues, this.validity ? undefined : this);
  }

  *elements(rows: RowNumbers): Task<unknown[]> {
    if (this.key === undefined) return yield* gatherItems(this.items, rows);
    const elements = plainArray(rows.length);
    yield* inTimedBatches(rows.length, (from, to) => {
      for (let at = from; at < to; at++) {
        elements[at] = (rows[at] as number) < this.length ? this.raw(rows[at] as number) : null;
      }
    });
    return elements;
  }

  *snapshot(): Task<Snapshot> {
    const all = yield* this.key === undefined
      ? gatherItems(this.items)
      : this.elements(yield* positions(this.length));
    // A date or bytes can be changed, so results hold the caller's own while we sort a copy.
    let keys = all;
    const freeze = (from: number, to: number) => {
      for (let row = from; row < to; row++) {
        const key = typeof all[row] === 'object' && exactOf(all[row]);
        if (key === false || key === undefined || all[row] === null) continue;
        if (keys === all) keys = all.slice();
        keys[row] = ArrayBuffer.isView(key)
          ? new Uint8Array(key)
          : key && kindOf(key) === DATE
            ? new Instant(timeOf(key as Date))
            : key;
      }
    };
    yield* inBatches(all.length, freeze, 2048);
    return (name, options) =>
      Object.assign(new PlainReader(name, keys, options), {
        elements: (rows: RowNumbers) => gatherItems(all, rows),
      });
  }
}

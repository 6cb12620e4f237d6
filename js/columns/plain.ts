// A plain array, or one field of the items in it.

import { refuse, show } from '../arguments.js';
import { FEW, helper, inStints, type Task } from '../task.js';
import { allocate, borrow, convert, gatherItems, type Rows, unsigned, words } from './arrays.js';
import { ranksOf } from './bytes.js';
import { refine } from './merge.js';
import { readAt, siteOf } from './property.js';
import type { Reading, Sieve, Source, Values } from './source.js';
import { rankText, type Texts } from './text.js';
import {
  compareNumbers,
  compareValues,
  DATE,
  isNumeric,
  kindOf,
  NULL,
  NUMBER,
  TEXT,
  timeOf,
} from './value.js';

export type Key = PropertyKey | ((item: unknown, index: number) => unknown);

const MOST_NARROW = 0xfffe;
const WANTED = 'a number, bigint, boolean, Date, string or null: map it to one of those';

/** What one reading of some rows has found. */
interface Found extends Texts {
  /** Each value but text as a number, which rounds a large bigint. */
  keys: Float64Array;
  nulls: Uint32Array;
  kinds: number;
  isExact: boolean;
  /** Unless all are integers of 32 bits, these are NaN. */
  least: number;
  most: number;
}

/** Runs `key` at most once a row. */
function remembering(items: readonly unknown[], key: Exclude<Key, PropertyKey>, areFew?: boolean) {
  const [values, isKnown] = [
    new Array(areFew ? 0 : items.length),
    allocate(Uint8Array, items.length),
  ];
  return (row: number): unknown => {
    if (!isKnown[row]) values[row] = key(items[row], row);
    isKnown[row] = 1;
    return values[row];
  };
}

export class PlainColumn implements Source {
  readonly length: number;
  private readonly property: PropertyKey | undefined;
  private readonly site: number;
  private readonly compute: ((row: number) => unknown) | undefined;

  constructor(
    private readonly name: string,
    private readonly items: readonly unknown[],
    private readonly reading: Reading,
    key?: Key,
    readsFewRows?: boolean,
  ) {
    this.length = items.length;
    this.property = typeof key === 'function' ? undefined : key;
    this.site = this.property === undefined ? -1 : siteOf(this.property);
    this.compute = typeof key === 'function' ? remembering(items, key, readsFewRows) : undefined;
  }

  private at(row: number): unknown {
    const { validity } = this.reading;
    if (validity !== undefined && validity[row] === 0) return null;
    if (this.compute !== undefined) return this.compute(row);
    const item = this.items[row] as Record<PropertyKey, unknown> | undefined;
    if (this.property === undefined || item === undefined || item === null) return item;
    return readAt(this.site, item, this.property);
  }

  private place(row: number): string {
    const item = `${this.name}[${row}]`;
    if (this.compute) return `the key of ${item}`;
    return this.property === undefined ? item : `${item}.${String(this.property)}`;
  }

  private checkedKind(row: number, value: unknown): number {
    return kindOf(value) || refuse(this.place(row), value, WANTED);
  }

  private *survey(rows: Rows): Task<Found> {
    const length = rows?.length ?? this.length;
    const [keys, nulls] = [borrow(Float64Array, length), words(length)];
    const found: Found = {
      keys,
      strings: [],
      holdsEmpty: false,
      nulls,
      kinds: 0,
      isExact: true,
      least: Infinity,
      most: -Infinity,
    };
    let nullCount = 0;
    const stint = (from: number, to: number) => {
      let { kinds, least, most, strings } = found;
      for (let at = from; at < to; at++) {
        const row = rows ? (rows[at] as number) : at;
        const value = this.at(row);
        const kind = kindOf(value) || this.checkedKind(row, value);
        if (kind === NULL) {
          nulls[nullCount++] = at;
          keys[at] = 0;
          continue;
        }
        kinds |= kind;
        if (kind === TEXT) {
          if (strings.length === 0) found.strings = strings = new Array(length).fill('');
          strings[at] = value as string;
          if (value === '') found.holdsEmpty = true;
          continue;
        }
        const key =
          typeof value === 'number' ? value : kind === DATE ? timeOf(value) : Number(value);
        if (typeof value === 'bigint') found.isExact &&= Number.isSafeInteger(key);
        // An integer, and not -0. This is quicker than `Object.is`.
        if ((key | 0) === key && (key !== 0 || 1 / key > 0)) {
          if (key < least) least = key;
          if (key > most) most = key;
        } else {
          least = most = Number.NaN;
        }
        keys[at] = key;
      }
      found.kinds = kinds;
      found.least = least;
      found.most = most;
    };
    yield* inStints(length, stint, this.compute ? FEW : 4 * FEW);
    return { ...found, nulls: nulls.subarray(0, nullCount) };
  }

  *read(rows: Rows): Task<Values> {
    const found = yield* this.survey(rows);
    const { keys, nulls, kinds, isExact, least, most } = found;
    if (kinds === TEXT) {
      return { ...(yield* rankText(this.name, found, this.reading.collator)), nulls };
    }
    if (kinds & (kinds - 1) || !isExact) return { ...(yield* this.rankMixed(rows, found)), nulls };
    if (!(least <= most)) return { keys, nulls, hasNoNaN: true };
    const ranks = most - least + 1;
    if (ranks > MOST_NARROW)
      return { keys: yield* convert(keys, Int32Array), nulls, hasNoNaN: true };
    // Narrow keys leave room for those of the next column.
    const narrow = unsigned(keys.length, ranks + 1);
    yield* inStints(keys.length, (from, to) => {
      for (let at = from; at < to; at++) narrow[at] = (keys[at] as number) - least + 1;
    });
    return { keys: narrow, nulls, ranks };
  }

  /** By kind and by rounded number, and then exactly among those that tie. */
  private *rankMixed(rows: Rows, found: Found): Task<Values> {
    const { keys } = found;
    const { collator, zeros } = this.reading;
    const ranks = (yield* rankText(this.name, found, collator)).keys;
    const kinds = allocate(Uint8Array, keys.length);
    const valueAt = (at: number) => this.at(rows ? (rows[at] as number) : at);
    const stint = (from: number, to: number) => {
      for (let at = from; at < to; at++) {
        kinds[at] = kindOf(valueAt(at));
        if (kinds[at] === TEXT) keys[at] = ranks[at] as number;
      }
    };
    yield* inStints(keys.length, stint, FEW);
    const order = yield* helper('argsortBy', [kinds, { keys, zeros }], {});
    const compare = (a: number, b: number) => {
      const [x, y] = [keys[a] as number, keys[b] as number];
      const sign = (kinds[a] as number) - (kinds[b] as number) || compareNumbers(x, y);
      if (sign !== 0 || kinds[a] !== NUMBER) return sign;
      if (x === 0) return zeros === 'signed' ? compareNumbers(1 / x, 1 / y) : 0;
      return compareNumbers(valueAt(a), valueAt(b));
    };
    return yield* ranksOf(yield* refine(order, compare));
  }

  *numbers(rows: Rows): Task<Values> {
    const { keys, nulls, kinds } = yield* this.survey(rows);
    if (kinds & (TEXT | (kinds - 1))) {
      const odd = kinds & TEXT ? TEXT : kinds & -kinds;
      let at = 0;
      for (; at < keys.length && kindOf(this.at(rows?.[at] ?? at)) !== odd; at++) {
        if (at % FEW === 0) yield;
      }
      const row = rows?.[at] ?? at;
      throw new TypeError(
        `${this.place(row)} is ${show(this.at(row))}, but quantiles need only numbers, only ` +
          'dates or only booleans, and no text',
      );
    }
    return { keys, nulls };
  }

  elements(rows: Uint32Array): Task<unknown[]> {
    return gatherItems(this.items, rows);
  }

  exact(row: number): unknown {
    const value = this.at(row);
    return this.checkedKind(row, value) === NULL ? null : value;
  }

  needle(name: string, value: unknown): unknown {
    if (Number.isNaN(value)) return null;
    return kindOf(value) || isNumeric(value) ? value : refuse(name, value, WANTED);
  }

  *snapshot() {
    const items = yield* gatherItems(this.items, undefined);
    // A Date can be changed, so results hold the caller's own while we sort a copy.
    let values = items;
    const stint = (from: number, to: number) => {
      for (let at = from; at < to; at++) {
        if (!items[at] || typeof items[at] !== 'object' || !kindOf(items[at])) continue;
        if (values === items) values = items.slice();
        values[at] = new Date(timeOf(items[at]));
      }
    };
    yield* inStints(items.length, stint, 4 * FEW);
    return (name: string, reading: Reading): Source =>
      Object.assign(new PlainColumn(name, values, reading), {
        elements: (rows: Uint32Array) => gatherItems(items, rows),
      });
  }

  get sieve() {
    // These comparisons take the zeros for equal.
    return this.reading.zeros === 'signed' ? undefined : this.between.bind(this);
  }

  private between(lowRow: number | undefined, highRow: number): Sieve {
    const { collator, descending, nulls } = this.reading;
    const [sign, nullSide] = [descending ? -1 : 1, nulls === 'first' ? -1 : 1];
    const [low, high] = [
      lowRow === undefined ? undefined : this.exact(lowRow),
      this.exact(highRow),
    ];
    const compare = (value: unknown, bound: unknown, kind: number) => {
      if (kind === NULL || bound === null) return nullSide * (+(kind === NULL) - +(bound === null));
      return sign * compareValues(value, bound, collator);
    };
    // Most rows are past the upper bound, which one plain comparison can often tell. That of text
    // is right if the bound has no surrogate, and nothing that sorts among them.
    const number = typeof high === 'number' ? sign * high : Number.NaN;
    const time = kindOf(high) === DATE ? sign * timeOf(high) : Number.NaN;
    const text = typeof high === 'string' && !collator && !/[\ud800-\uffff]/.test(high) && high;
    // A loop of its own, which is small enough to have all that it calls inlined.
    const skipPast = (rows: Rows, from: number, to: number) => {
      let at = from;
      for (; at < to; at++) {
        const value = this.at(rows ? (rows[at] as number) : at);
        if (typeof value === 'number') {
          if (sign * value > number) continue;
        } else if (typeof value === 'string') {
          if (text !== false && (descending ? value < text : value > text)) continue;
        } else if (value instanceof Date && sign * timeOf(value) > time) {
          continue;
        }
        break;
      }
      return at;
    };
    return (rows, from, to, caught) => {
      for (let at = skipPast(rows, from, to); at < to; at = skipPast(rows, at + 1, to)) {
        const row = rows ? (rows[at] as number) : at;
        const value = this.at(row);
        const kind = this.checkedKind(row, value);
        const side = compare(value, high, kind);
        if (side > 0) continue;
        if (low !== undefined && compare(value, low, kind) < 0) {
          caught.before++;
        } else {
          caught.rows[caught.count++] = row;
          caught.differ ||= side < 0;
        }
      }
    };
  }
}

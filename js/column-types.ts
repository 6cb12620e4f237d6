// The kinds of column, and what results hold of each.

import type { Nullable, NullOrder, Order, TextOrder, TypedArray, Typing } from './options.js';
import type { Disposing } from './platform.js';

/** A `Date`, an object whose `valueOf` gives milliseconds, or one of Temporal's. */
type DateLike =
  | { valueOf(): number }
  | {
      readonly [Symbol.toStringTag]: `Temporal.${'Instant' | 'ZonedDateTime' | 'PlainDate' | 'PlainDateTime'}`;
    };

/** What a plain array may hold. An invalid date is a null too. */
export type Value = number | bigint | boolean | DateLike | string | Uint8Array | null | undefined;

/** A vector of Arrow JS, or a column of flechette. */
export interface ArrowVector<Element = unknown> {
  readonly type: { readonly typeId: number };
  readonly data: readonly unknown[];
  readonly length: number;
  get(index: number): Element | null;
}

declare const source: unique symbol;
declare const key: unique symbol;

/** A key of each of some objects. */
export interface ItemColumn<Element = Value> {
  readonly length: number;
  /** Exists only as a type. */
  readonly [key]: Element;
}

type Held = TypedArray | readonly Value[] | ArrowVector | ItemColumn<unknown>;

/** A snapshot of a column that is read and ranked, and that may stay on the GPU. */
export type KeptColumn<Source extends Held = Held> = Disposing & {
  readonly length: number;
  /** Frees it. Calls in flight still finish. */
  destroy(): void;
  /** Exists only as a type. */
  readonly [source]: Source;
};

/** Whatever a call takes as keys. */
export type Column = Held | KeptColumn;

export type SourceOf<C extends Column> = C extends KeptColumn<infer Source> ? Source : C;

/** A new array with the element type of `T`, over a plain `ArrayBuffer` of its own. */
export type Fresh<T extends TypedArray> = ReturnType<T['filter']>;

/** Dates and decimals come as numbers. */
type Shown<Element> = Element extends Date | Uint32Array ? number : Element;

type From<Source, Padding> = Source extends TypedArray
  ? Fresh<Source>
  : Source extends readonly (infer Element)[]
    ? (Element | Padding)[]
    : Source extends ArrowVector<infer Element>
      ? (Shown<Element> | null)[]
      : Source extends ItemColumn<infer Element>
        ? (Element | Padding)[]
        : never;

/** Some of a column's elements, in a result. */
export type Elements<C, Padding = never> = From<
  C extends KeptColumn<infer Source> ? Source : C,
  Padding
>;

/** A column of any kind with an order of its own. */
export interface OrderedColumn<C extends Column = Column>
  extends Order,
    NullOrder,
    TextOrder,
    Typing,
    Nullable {
  keys: C;
}

/** The names with dots that lead into an item, up to four deep. */
type Path<Item, Depth extends 0[] = []> = Item extends
  | Value
  | readonly unknown[]
  | ((...args: never) => unknown)
  ? Item extends { length: number }
    ? 'length' | (Item extends readonly unknown[] ? `${number}` : never)
    : never
  : Depth['length'] extends 4
    ? string
    : {
        [Name in keyof Item & string]: Name | `${Name}.${Path<Item[Name], [...Depth, 0]>}`;
      }[keyof Item & string];

type Key<Item> = keyof NonNullable<Item> | Path<Item> | ((item: Item) => Value);

type ValueAt<Item, K> = Item extends null | undefined
  ? Item
  : K extends keyof Item
    ? Item[K]
    : K extends `${infer First}.${infer Rest}`
      ? ValueAt<ValueAt<Item, First>, Rest>
      : Value;

export interface ColumnOf {
  <Item, Element extends Value>(
    items: readonly Item[],
    key: (item: Item) => Element,
  ): ItemColumn<Element>;
  <Item, K extends Key<Item>>(items: readonly Item[], key: K): ItemColumn<ValueAt<Item, K>>;
}

/** A property name, a path or a function, by itself or with an order. */
export type SortKey<Item> =
  Key<Item> | (NullOrder & TextOrder & { key: Key<Item>; descending?: boolean | undefined });

/** The runs of rows that tie in every column. Other calls take it as `groups`. */
export interface Groups<Keys = (TypedArray | unknown[])[]> {
  /** The row numbers in order. */
  rows: Fresh<Uint32Array>;
  /** Group `g` is `rows` from `offsets[g]` up to `offsets[g + 1]`. */
  offsets: Fresh<Uint32Array>;
  /** `keys[c][g]` is column `c` at group `g`'s first row. */
  keys: Keys;
}

/** One entry for each distinct key, in order. */
export interface Distinct<Values = TypedArray | unknown[]> {
  values: Values;
  counts: Fresh<Uint32Array>;
  /** The first row that has each. */
  indices: Fresh<Uint32Array>;
}

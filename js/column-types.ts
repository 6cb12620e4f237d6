// The kinds of column, and what results hold of each.

import type { Column, NullOrder, TextOrder, TypedArray } from './options.js';
import type { Disposing } from './platform.js';

/** What a plain array may hold. NaN and an invalid `Date` are nulls too. */
export type Value = number | bigint | boolean | Date | string | null | undefined;

/** A vector of Arrow JS, or a column of flechette. */
export interface ArrowVector<Element = unknown> {
  readonly type: { readonly typeId: number };
  readonly data: readonly unknown[];
  readonly length: number;
  get(index: number): Element | null;
}

type Held = TypedArray | readonly Value[] | ArrowVector;

declare const source: unique symbol;

/** A snapshot of a column that is read and ranked, and that may stay on the GPU. */
export type KeptColumn<Source extends Held = Held> = Disposing & {
  readonly length: number;
  /** Frees it. Calls in flight still finish. */
  destroy(): void;
  /** Exists only as a type. */
  readonly [source]: Source;
};

/** Whatever a call takes as keys. */
export type AnyColumn = Held | KeptColumn;

export type SourceOf<C extends AnyColumn> = C extends KeptColumn<infer Source> ? Source : C;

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
      : never;

/** Some of a column's elements, in a result. */
export type Elements<C, Padding = never> = From<
  C extends KeptColumn<infer Source> ? Source : C,
  Padding
>;

/** A column of any kind with an order of its own. */
export interface OrderedColumn<C extends AnyColumn = AnyColumn>
  extends Omit<Column, 'keys'>,
    TextOrder {
  keys: C;
}

type Key<Item> = keyof NonNullable<Item> | ((item: Item, index: number) => Value);

/** A property name or a function, by itself or with an order. */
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

// An Arrow vector as a column. One of a dictionary is a column of its entries, with a row for each.

import { classOf, refuse, show } from '../../arguments.js';
import { FEW, inStints, type Task } from '../../task.js';
import { allocate, gather, gatherItems, positionsWhere, type Rows, words } from '../arrays.js';
import { asFloats } from '../codes.js';
import type { Reading, Source, Values } from '../source.js';
import { BOOLEAN, DATE, Fraction, isNumeric, kindOf, TEXT, timeOf } from '../value.js';
import {
  type ArrowType,
  BINARY_TYPES,
  BOOL,
  type Chunk,
  chunkAt,
  chunksOf,
  copyVector,
  DECIMAL,
  DICTIONARY,
  DURATION,
  eachPiece,
  FLOAT,
  INT,
  isValid,
  NULL_TYPE,
  TEXT_TYPES,
  TIME,
  type Vector,
} from './chunks.js';
import { elementReader, isInstant } from './elements.js';
import { readValues, Selection } from './values.js';

const PLAIN_NUMBERS = [INT, FLOAT, TIME, DURATION];
const OTHER_TYPES: Record<number, string> = {
  11: 'Interval',
  12: 'List',
  13: 'Struct',
  14: 'Union',
  16: 'FixedSizeList',
  17: 'Map',
  21: 'LargeList',
  22: 'RunEndEncoded',
  25: 'ListView',
  26: 'LargeListView',
};

/** Adds the nulls that a `validity` marks, or that `isNull` finds. */
function* withNulls(values: Values, isNull: (position: number) => boolean): Task<Values> {
  const { keys, nulls } = values;
  let next = 0;
  const isListed = (at: number) => next < nulls.length && nulls[next] === at && ++next > 0;
  return {
    ...values,
    nulls: yield* positionsWhere(keys.length, (at) => isListed(at) || isNull(at)),
  };
}

class ArrowColumn implements Source {
  readonly length: number;
  protected readonly chunks: Chunk[];
  protected readonly type: ArrowType;
  private readExactly: ReturnType<typeof elementReader> | undefined;

  constructor(
    protected readonly name: string,
    private readonly vector: Vector,
    protected readonly reading: Reading,
  ) {
    [this.type, this.chunks] = [vector.type, chunksOf(vector)];
    this.length = new Selection(this.chunks).length;
  }

  get holdsBytes(): boolean {
    return BINARY_TYPES.includes((this.type.dictionary ?? this.type).typeId);
  }

  protected *masked(values: Values, rows: Rows): Task<Values> {
    const flags = this.reading.validity && (yield* gather(this.reading.validity, rows));
    return flags ? yield* withNulls(values, (at) => flags[at] === 0) : values;
  }

  *read(rows: Rows): Task<Values> {
    const [{ name, type, reading }, selection] = [this, new Selection(this.chunks, rows)];
    return yield* this.masked(yield* readValues(name, type, selection, reading.collator), rows);
  }

  *numbers(rows: Rows): Task<Values> {
    const { type } = this;
    if ([...TEXT_TYPES, ...BINARY_TYPES].includes(type.typeId)) {
      throw new TypeError(`${this.name} holds text or binary values, but quantiles need numbers`);
    }
    const values = yield* this.read(rows);
    if (PLAIN_NUMBERS.includes(type.typeId)) return values;
    const [keys, read] = [yield* asFloats(values.keys), elementReader(type)];
    yield* new Selection(this.chunks, rows).each((chunk, at, position) => {
      keys[position] = Number(read(chunk, at));
    });
    return { keys, nulls: values.nulls };
  }

  *elements(rows: Uint32Array): Task<unknown[]> {
    const [elements, read] = [yield* gatherItems<unknown>([], rows), elementReader(this.type)];
    const visit = (chunk: Chunk, at: number, position: number) => {
      elements[position] = read(chunk, at);
    };
    yield* new Selection(this.chunks, rows).each(visit, FEW);
    return elements;
  }

  exact(row: number): unknown {
    const chunk = chunkAt(this.chunks, row);
    const isNull = this.reading.validity?.[row] === 0 || !isValid(chunk, row - chunk.start);
    return isNull ? null : this.exactIn(chunk, row - chunk.start);
  }

  protected exactIn(chunk: Chunk, at: number): unknown {
    this.readExactly ??= elementReader(this.type, true);
    return this.readExactly(chunk, at);
  }

  needle(name: string, value: unknown): unknown {
    const [{ typeId }, kind] = [this.type, kindOf(value)];
    if (isInstant(this.type) && kind === DATE) return timeOf(value);
    let [fits, wanted] = [isNumeric(value), 'a number'];
    if (typeId === BOOL) [fits, wanted] = [kind === BOOLEAN, 'a boolean'];
    if (TEXT_TYPES.includes(typeId)) [fits, wanted] = [kind === TEXT, 'a string'];
    if (BINARY_TYPES.includes(typeId)) [fits, wanted] = [classOf(value) === 'Uint8Array', 'bytes'];
    return fits || typeId === NULL_TYPE ? value : refuse(name, value, `${wanted}, as the keys are`);
  }

  *snapshot() {
    const vector = yield* copyVector(this.vector);
    return (name: string, reading: Reading) => arrowColumn(name, vector, reading);
  }
}

/** The same text for values that are the same. */
function identityOf(value: unknown): string {
  return value instanceof Fraction ? `${value.numerator}` : `${value}`;
}

class DictionaryColumn extends ArrowColumn {
  /** The entries of all the chunks' dictionaries, and where each dictionary starts among them. */
  private readonly entries: Source;
  private readonly starts = new Map<Vector | undefined, number>();
  private readonly isOrdered =
    !this.reading.ignoresDeclaredOrder && (this.type.isOrdered ?? this.type.ordered);
  private declared: { places: Map<string, number>; ranks: Uint32Array } | undefined;

  constructor(name: string, vector: Vector, reading: Reading) {
    super(name, vector, reading);
    const all: Vector = { type: vector.type.dictionary as ArrowType, data: [] };
    let count = 0;
    for (const { dictionary } of this.chunks) {
      if (!dictionary || this.starts.has(dictionary)) continue;
      this.starts.set(dictionary, count);
      for (const held of dictionary.data) count += all.data[all.data.push(held) - 1]?.length ?? 0;
    }
    this.entries = arrowColumn(name, all, { collator: reading.collator });
  }

  /** Each row's entry, or one past the last for a null. */
  private *entriesOf(rows: Rows): Task<Uint32Array> {
    const selection = new Selection(this.chunks, rows);
    const found = words(selection.length);
    yield* inStints(found.length, (from, to) => found.fill(this.entries.length, from, to));
    yield* selection.each(({ values, dictionary }, at, position) => {
      found[position] = (this.starts.get(dictionary) as number) + Number(values[at]);
    });
    return found;
  }

  /** Gives each row its entry's key. */
  private *spread(entries: Values, rows: Rows): Task<Values> {
    const isNull = allocate(Uint8Array, this.entries.length + 1).fill(1, -1);
    for (const at of entries.nulls) isNull[at] = 1;
    const [{ ranks }, selection] = [entries, new Selection(this.chunks, rows)];
    if (rows || entries.nulls.length > 0 || ranks === undefined) {
      const found = yield* this.entriesOf(rows);
      const nulls = yield* positionsWhere(found.length, (at) => isNull[found[at] as number] !== 0);
      return yield* this.masked(
        { ...entries, keys: yield* gather(entries.keys, found), nulls },
        rows,
      );
    }
    // The usual case, in one pass. Under a null, an index may be anything.
    const keys = allocate(entries.keys.constructor as Uint32ArrayConstructor, this.length);
    yield* eachPiece(this.chunks, ({ values, dictionary, start }, from, to) => {
      const table = (entries.keys as Uint32Array).subarray(this.starts.get(dictionary));
      for (let at = from; at < to; at++) keys[start + at] = table[Number(values[at])] as number;
    });
    return yield* this.masked({ keys, ranks, nulls: yield* selection.nulls() }, rows);
  }

  /** The declared order. Each dictionary must have that of the longest, and may lack entries. */
  private *declare(): Task<NonNullable<typeof this.declared>> {
    const [places, ranks] = [new Map<string, number>(), words(this.entries.length)];
    const bounds = [...this.starts.values(), this.entries.length];
    const spans = bounds.slice(1).map((end, at) => [bounds[at] as number, end] as const);
    for (const [start, end] of spans.sort((a, b) => b[1] - b[0] - (a[1] - a[0]))) {
      const isLongest = places.size === 0;
      for (let [at, last] = [start, 0]; at < end; at++) {
        if (at % FEW === 0) yield;
        const value = this.entries.exact(at);
        if (value === null) continue;
        const identity = identityOf(value);
        if (isLongest && !places.has(identity)) places.set(identity, places.size + 1);
        ranks[at] = places.get(identity) ?? 0;
        if (!isLongest && (ranks[at] as number) <= last) {
          throw new TypeError(
            `${this.name} is an ordered dictionary, but its chunks disagree on the place of ` +
              `${show(value)}: give them one dictionary`,
          );
        }
        last = ranks[at] as number;
      }
    }
    return { places, ranks };
  }

  private declaredAtOnce(): NonNullable<typeof this.declared> {
    for (const stints = this.declare(); !this.declared; )
      this.declared = stints.next().value as never;
    return this.declared;
  }

  override *read(rows: Rows): Task<Values> {
    if (!this.isOrdered) return yield* this.spread(yield* this.entries.read(undefined), rows);
    const { places, ranks: keys } = yield* this.declare();
    const nulls = yield* positionsWhere(keys.length, (at) => keys[at] === 0);
    return yield* this.spread({ keys, ranks: places.size, nulls }, rows);
  }

  override *numbers(rows: Rows): Task<Values> {
    return yield* this.spread(yield* this.entries.numbers(undefined), rows);
  }

  override *elements(rows: Uint32Array): Task<unknown[]> {
    const [found, { entries }] = [yield* this.entriesOf(rows), this];
    if (this.holdsBytes || rows.length < entries.length)
      return (yield* entries.elements(found)) as unknown[];
    // Each entry is decoded once.
    const all = yield* positionsWhere(entries.length, () => true);
    return yield* gatherItems((yield* entries.elements(all)) as unknown[], found);
  }

  protected override exactIn({ values, dictionary }: Chunk, at: number): unknown {
    const entry = (this.starts.get(dictionary) as number) + Number(values[at]);
    return this.isOrdered ? this.declaredAtOnce().ranks[entry] || null : this.entries.exact(entry);
  }

  override needle(name: string, given: unknown): unknown {
    const value = this.entries.needle(name, given);
    if (!this.isOrdered) return value;
    const place = this.declaredAtOnce().places.get(identityOf(value));
    if (place !== undefined) return place;
    throw new RangeError(`${name} is ${show(given)}, but must be in the ordered dictionary`);
  }
}

export function arrowColumn(name: string, vector: Vector, reading: Reading): Source {
  const { type } = vector;
  if (type.typeId === DICTIONARY) return new DictionaryColumn(name, vector, reading);
  const known = [NULL_TYPE, BOOL, DECIMAL, ...PLAIN_NUMBERS, ...TEXT_TYPES, ...BINARY_TYPES];
  if (known.includes(type.typeId) || isInstant(type)) return new ArrowColumn(name, vector, reading);
  throw new TypeError(
    `${name} has the Arrow type ${OTHER_TYPES[type.typeId] ?? type.typeId}, which has no order: ` +
      'pass one of its children, or a plain array of numbers or text',
  );
}

// An Arrow vector as a column. One of a dictionary is a column of its entries, with a row for each.

import { classOf, refuse, show } from '../../arguments.js';
import { FEW, inStints, type Task } from '../../task.js';
import { allocate, gather, gatherItems, positionsWhere, type Rows, words } from '../arrays.js';
import { asFloats } from '../codes.js';
import type { Reading, Source, Values } from '../source.js';
import { BOOLEAN, DATE, isNumeric, kindOf, TEXT, timeOf } from '../value.js';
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
import { type DeclaredOrder, declaredOrder, joinDictionaries } from './dictionaries.js';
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

/** What the calls on one kept column find out only once. */
interface Cache {
  chunks?: Chunk[];
  dictionaries?: ReturnType<typeof joinDictionaries>;
  order?: DeclaredOrder;
}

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
    protected readonly cache: Cache,
  ) {
    cache.chunks ??= chunksOf(vector);
    [this.type, this.chunks] = [vector.type, cache.chunks];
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
    const [vector, cache] = [yield* copyVector(this.vector), {}];
    return (name: string, reading: Reading) => arrowColumn(name, vector, reading, cache);
  }
}

class DictionaryColumn extends ArrowColumn {
  /** The entries of all the chunks' dictionaries, and where each dictionary starts among them. */
  private readonly entries: Source;
  private readonly starts: Map<Vector | undefined, number>;
  private readonly isOrdered =
    !this.reading.ignoresDeclaredOrder && (this.type.isOrdered ?? this.type.ordered);

  constructor(name: string, vector: Vector, reading: Reading, cache: Cache) {
    super(name, vector, reading, cache);
    cache.dictionaries ??= joinDictionaries(this.chunks);
    const [data, starts] = cache.dictionaries;
    const all = { type: vector.type.dictionary as ArrowType, data };
    this.entries = arrowColumn(name, all, { collator: reading.collator });
    this.starts = starts;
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

  /** Reads all the entries, unless the rows are far fewer, as those of a slice may be. */
  private *viaEntries(read: 'read' | 'numbers', rows: Rows): Task<Values> {
    const { entries } = this;
    return yield* 4 * (rows ?? this).length < entries.length
      ? this.masked(yield* entries[read](yield* this.entriesOf(rows)), rows)
      : this.spread(yield* entries[read](undefined), rows);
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

  *prepare(): Task {
    if (!this.isOrdered) return;
    this.cache.order ??= yield* declaredOrder(this.name, this.entries, this.starts.values());
  }

  private get order(): DeclaredOrder {
    return this.cache.order as DeclaredOrder;
  }

  override *read(rows: Rows): Task<Values> {
    if (!this.isOrdered) return yield* this.viaEntries('read', rows);
    yield* this.prepare();
    const { ranks: keys, count } = this.order;
    const nulls = yield* positionsWhere(keys.length, (at) => keys[at] === 0);
    return yield* this.spread({ keys, ranks: count, nulls }, rows);
  }

  override numbers(rows: Rows): Task<Values> {
    return this.viaEntries('numbers', rows);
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
    return this.isOrdered ? this.order.ranks[entry] || null : this.entries.exact(entry);
  }

  override needle(name: string, given: unknown): unknown {
    const value = this.entries.needle(name, given);
    if (!this.isOrdered) return value;
    const place = this.order.rankOf(value);
    if (place !== undefined) return place;
    throw new RangeError(`${name} is ${show(given)}, but must be in the ordered dictionary`);
  }
}

export function arrowColumn(
  name: string,
  vector: Vector,
  reading: Reading,
  cache: Cache = {},
): Source {
  const { type } = vector;
  if (type.typeId === DICTIONARY) return new DictionaryColumn(name, vector, reading, cache);
  const known = [NULL_TYPE, BOOL, DECIMAL, ...PLAIN_NUMBERS, ...TEXT_TYPES, ...BINARY_TYPES];
  if (known.includes(type.typeId) || isInstant(type))
    return new ArrowColumn(name, vector, reading, cache);
  throw new TypeError(
    `${name} has the Arrow type ${OTHER_TYPES[type.typeId] ?? type.typeId}, which has no order: ` +
      'pass a plain array of numbers or text, or one of its children if it has any',
  );
}

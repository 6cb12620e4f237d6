// An Arrow dictionary: a vector of entries, and for each row the index of one.

import { show } from '../../arguments.js';
import { inBatches, type Task } from '../../task.js';
import { allocate, gatherItems, positions, type RowNumbers, words } from '../arrays.js';
import type { Buffers, ColumnOptions, Probe, Reader, Snapshot } from '../reader.js';
import { BYTES, type Exact, TEXT } from '../value.js';
import { readValues } from '../values.js';
import { type Chunk, chunksOf, copyChunks, eachStored, type Piece, piecesOf } from './chunks.js';
import { type DeclaredOrder, declaredOrder } from './declared-order.js';
import { type ArrowType, kindOfType } from './types.js';
import { Chunked, VectorReader } from './vector.js';

const MOST_DECODED = 1 << 14;

/** One dictionary made of those that the chunks have. The calls on a kept column share it. */
interface Joined {
  open(name: string, options: ColumnOptions): VectorReader;
  /** By each chunk's first row: where its own entries start and end among all. */
  spans: Map<number, Span>;
  order?: DeclaredOrder;
}

type Span = [first: number, end: number];

/** A dictionary that others may be the start of. */
interface Whole {
  pieces: Piece[];
  /** Arrow JS's own lists are hash tables to V8, and slow to read. */
  copy: Piece[];
  /** Where its entries start among all. */
  first: number;
}

function* join(name: string, type: ArrowType, chunks: Chunk[]): Task<Joined> {
  // Each of Arrow JS's dictionaries has a shape of its own, so reading a field of one is slow.
  const distinct = Array.from(
    new Set(chunks.map(({ dictionary }) => dictionary)),
    (dictionary) => ({
      dictionary,
      pieces: dictionary?.data ?? [],
    }),
  );
  // After a delta, a dictionary begins with the pieces of the one before, so the longest is taken first.
  distinct.sort((a, b) => b.pieces.length - a.pieces.length);
  const [data, known] = [[] as Piece[], new Map<unknown, Span>()];
  const byFirstPiece = new Map<unknown, Whole>();
  let count = 0;
  for (const { dictionary, pieces } of distinct) {
    const length = dictionary?.length ?? 0;
    let whole = byFirstPiece.get(pieces[0]);
    if (whole === undefined || !startsWith(whole, pieces)) {
      whole = { pieces, copy: Array.from(pieces), first: count };
      byFirstPiece.set(pieces[0], whole);
      for (const piece of whole.copy) data.push(piece);
      count += length;
    }
    known.set(dictionary, [whole.first, whole.first + length]);
    yield;
  }
  const spans = new Map(
    chunks.map(({ start, dictionary }) => [start, known.get(dictionary) as Span]),
  );
  const entries = chunksOf(name, { type, data });
  return { spans, open: (name, options) => new VectorReader(name, type, entries, options) };
}

/** Lists of pieces never change, and with deltas they grow as the square of the chunks. So each is read once. */
const longerOf = /* @__PURE__ */ new WeakMap<Piece[], Piece[]>();

function startsWith({ pieces: longer, copy }: Whole, pieces: Piece[]): boolean {
  if (longerOf.get(pieces) === longer) return true;
  for (let at = 0; at < pieces.length; at++) if (pieces[at] !== copy[at]) return false;
  longerOf.set(pieces, longer);
  return true;
}

export class DictionaryReader extends Chunked implements Reader {
  readonly kind: number | undefined;
  readonly isCostly = false;
  isOrdered: boolean;
  private entries!: VectorReader;
  private readonly decoded = new Map<number, Exact>();

  constructor(
    name: string,
    private readonly type: ArrowType,
    chunks: Chunk[],
    options: ColumnOptions,
    private joined?: Joined,
  ) {
    super(name, chunks, options);
    this.kind = kindOfType(name, type.dictionary as ArrowType);
    this.isOrdered = !!(type.isOrdered ?? type.ordered);
  }

  get scale(): unknown {
    return this.entries.scale;
  }

  *prepare(): Task {
    const { name, options } = this;
    this.joined ??= yield* join(name, this.type.dictionary as ArrowType, this.chunks);
    this.entries = this.joined.open(name, { collator: options.collator });
    if (!this.isOrdered) return;
    this.joined.order ??= yield* declaredOrder(
      this.entries,
      Array.from(this.joined.spans.values(), ([first]) => first),
    );
  }

  private get ranks(): Uint32Array | undefined {
    return this.isOrdered ? this.joined?.order?.ranks : undefined;
  }

  private spanOf({ start }: Chunk): Span {
    return this.joined?.spans.get(start) as Span;
  }

  private refuseIndex(chunk: Chunk, at: number): never {
    const index = show(chunk.values[at]);
    throw new TypeError(
      `${this.name}[${chunk.start + at}] has the index ${index}, which its Arrow dictionary lacks`,
    );
  }

  /** A row's entry, or one past the last for a null. */
  private entryAt(row: number): number {
    const chunk = this.chunkOf(row);
    if (chunk === undefined) return this.entries.length;
    const [first, end] = this.spanOf(chunk);
    const entry = first + Number(chunk.values[row - chunk.start]);
    return entry >= first && entry < end ? entry : this.refuseIndex(chunk, row - chunk.start);
  }

  private liveEntryAt(row: number): number {
    return this.isMasked(row) ? this.entries.length : this.entryAt(row);
  }

  at(row: number): Exact {
    const [entry, { ranks }] = [this.liveEntryAt(row), this];
    return ranks ? ranks[entry] || null : this.entries.at(entry);
  }

  valueAt(row: number): Exact {
    return this.entries.valueAt(this.liveEntryAt(row));
  }

  /** Every search starts at the same few entries, and decoding one is most of a step. */
  private textAt(entry: number): Exact {
    if (this.decoded.size === MOST_DECODED) this.decoded.clear();
    if (!this.decoded.has(entry)) this.decoded.set(entry, this.entries.at(entry));
    return this.decoded.get(entry) as Exact;
  }

  probe(name: () => string, needle: NonNullable<Exact>): Probe {
    const [value, at] = this.entries.probe(name, needle);
    if (!this.isOrdered) {
      const keyAt = this.kind === TEXT ? (entry: number) => this.textAt(entry) : at;
      return [value, (row) => keyAt(this.liveEntryAt(row))];
    }
    const rank = this.joined?.order?.rankOf(value);
    if (rank !== undefined) return [rank, (row) => this.at(row)];
    throw new RangeError(`${name()} is ${show(needle)}, but must be in the ordered dictionary`);
  }

  *read(rows: Uint32Array | undefined, needsValues: boolean): Task<Buffers> {
    const { name, length, options, entries, chunks } = this;
    const ranks = needsValues ? undefined : this.ranks;
    // The rows may be far fewer than the entries, as those of a slice are.
    if (rows || 4 * length < entries.length) {
      const at = (row: number) =>
        needsValues ? entries.shownAt(this.liveEntryAt(row)) : this.at(row);
      const read = yield* readValues({ name, length, options, at }, rows, needsValues);
      if (!needsValues || this.kind !== TEXT || read.offsets) return read;
      // Rows that are all null show no kind.
      return { ...read, values: new Uint8Array(0), offsets: words((rows ?? this).length + 1) };
    }
    const read: Buffers = ranks
      ? { values: ranks, validity: this.joined?.order?.validity }
      : yield* entries.read(undefined, needsValues);
    let validity = yield* this.validity();
    const isAsGiven = (chunk: Chunk) => {
      const [first, end] = this.spanOf(chunk);
      return chunk.values.BYTES_PER_ELEMENT === 4 && end - first === entries.length;
    };
    if (!read.indices && !read.validity && chunks.every(isAsGiven))
      return { ...read, indices: yield* piecesOf(chunks, length), validity };

    const [indices, places, areValid] = [
      words(length),
      read.indices as Uint32Array | undefined,
      read.validity,
    ];
    if (areValid) validity = validity?.slice() ?? allocate(Uint8Array, length).fill(1);
    yield* eachStored(chunks, (chunk, from, to) => {
      const [{ start, values }, [first, end], nulls] = [chunk, this.spanOf(chunk), validity];
      for (let at = from; at < to; at++) {
        if (nulls !== undefined && nulls[start + at] === 0) continue;
        const entry = first + Number(values[at]);
        if (entry < first || entry >= end) this.refuseIndex(chunk, at);
        if (areValid !== undefined && areValid[entry] === 0) (nulls as Uint8Array)[start + at] = 0;
        indices[start + at] = places ? (places[entry] as number) : entry;
      }
    });
    return { ...read, indices, validity };
  }

  *elements(rows: RowNumbers): Task<unknown[]> {
    const { entries } = this;
    if (this.kind === BYTES || rows.length < entries.length) {
      return yield* this.listed(rows, (row) => entries.elementAt(this.entryAt(row)));
    }
    // Each entry is decoded once.
    const [all, found] = [
      yield* entries.elements(yield* positions(entries.length)),
      words(rows.length),
    ];
    yield* inBatches(rows.length, (from, to) => {
      for (let at = from; at < to; at++) found[at] = this.entryAt(rows[at] as number);
    });
    return yield* gatherItems(all, found);
  }

  *snapshot(): Task<Snapshot> {
    const [{ type }, chunks] = [this, yield* copyChunks(this.name, this.type, this.chunks)];
    const joined = { ...(this.joined as Joined), open: yield* this.entries.snapshot() };
    return (name, options) => new DictionaryReader(name, type, chunks, options, joined);
  }
}

// An Arrow vector that is no dictionary.

import { inBatches, inTimedBatches, type Task } from '../../task.js';
import { allocate, areBelow, gatherNumbers, plainArray, type RowNumbers } from '../arrays.js';
import type { Buffers, ColumnOptions, Probe, Reader, Snapshot } from '../reader.js';
import { joinBytes } from '../strings.js';
import { halfOf } from '../typed.js';
import {
  BYTES,
  type Exact,
  Fraction,
  NUMBER,
  type Numeric,
  nearest,
  numericOf,
  TEXT,
} from '../value.js';
import { readValues } from '../values.js';
import {
  bitAt,
  bytesAt,
  type Chunk,
  chunkAt,
  copyChunks,
  eachStored,
  expandBits,
  isValid,
  joinOffsets,
  joinValues,
  piecesOf,
  strideOf,
} from './chunks.js';
import { integerAt, quotientAt } from './decimals.js';
import {
  type ArrowType,
  BOOL,
  hasOffsets,
  isHalf,
  isScaled,
  isView,
  isWideInstant,
  kindOfType,
  scaleOf,
  TIMESTAMP,
} from './types.js';

/** With fewer of its rows than one in this many, reading each by itself beats passing its buffers. */
const SPARSE = 32;

/** What Arrow's readers share: their chunks, and the nulls of those. */
export class Chunked {
  readonly length: number;
  private recent: Chunk | undefined;

  constructor(
    readonly name: string,
    protected readonly chunks: Chunk[],
    readonly options: ColumnOptions,
  ) {
    const last = chunks.at(-1);
    this.length = last ? last.start + last.length : 0;
    this.recent = last;
  }

  /** The chunk of a row, unless that is null or past the end. */
  protected chunkOf(row: number): Chunk | undefined {
    let chunk = this.recent;
    if (chunk === undefined) return undefined;
    if (row < chunk.start || row >= chunk.start + chunk.length)
      chunk = this.recent = chunkAt(this.chunks, row);
    return isValid(chunk, row - chunk.start) ? chunk : undefined;
  }

  protected isMasked(row: number): boolean {
    return this.options.validity?.[row] === 0;
  }

  choosesRows(count: number): boolean {
    return SPARSE * count < this.length;
  }

  protected *ownValidity(): Task<Uint8Array | undefined> {
    if (!this.chunks.some(({ bitmap, stored, length }) => bitmap || stored < length))
      return undefined;
    return yield* expandBits(this.chunks, this.length, ({ bitmap }) => bitmap);
  }

  /** Arrow's own nulls, and those of the option. */
  protected *validity(): Task<Uint8Array | undefined> {
    const [given, bytes] = [this.options.validity, yield* this.ownValidity()];
    if (!bytes) return given;
    yield* inTimedBatches(given?.length ?? 0, (from, to) => {
      for (let row = from; row < to; row++) if (given?.[row] === 0) bytes[row] = 0;
    });
    return bytes;
  }

  /** A plain array of `elementAt` each row. */
  protected *listed(rows: RowNumbers, elementAt: (row: number) => unknown): Task<unknown[]> {
    const elements = plainArray(rows.length);
    // Nulls sort last, and an engine that met the first one late would box all floats in one go.
    if (rows.length > 0 && !this.chunkOf(rows[rows.length - 1] as number)) elements[0] = null;
    yield* inTimedBatches(rows.length, (from, to) => {
      let last: unknown;
      for (let at = from; at < to; at++) {
        const element = elementAt(rows[at] as number);
        // Equal neighbours share a bigint, so that the collector has fewer to move.
        if (typeof element !== 'bigint' || element !== last) last = element;
        elements[at] = last;
      }
    });
    return elements;
  }
}

/** How integers of so many words stand for decimals or milliseconds. */
interface Scale {
  words: number;
  exact: [times: bigint, over: bigint];
  times: number;
  over: number;
}

let decoder: TextDecoder | undefined;

export class VectorReader extends Chunked implements Reader {
  readonly kind: number | undefined;
  readonly isCostly: boolean;
  readonly scale: Scale | undefined;
  private readonly stride: number;

  constructor(
    name: string,
    private readonly type: ArrowType,
    chunks: Chunk[],
    options: ColumnOptions,
  ) {
    super(name, chunks, options);
    this.kind = kindOfType(name, type);
    this.stride = strideOf(type);
    // Wide decimals may be ranked as bytes.
    this.isCostly = this.kind === TEXT || this.kind === BYTES || this.stride > 2;
    if (!isScaled(type)) return;
    const [words, exact] = [isWideInstant(type) ? 2 : this.stride, scaleOf(type)];
    this.scale = { words, exact, times: Number(exact[0]), over: Number(exact[1]) };
  }

  /** With no scale applied, and whatever the option `validity` says. */
  private stored(row: number): Exact {
    const [chunk, { type, kind, scale }] = [this.chunkOf(row), this];
    if (chunk === undefined) return null;
    const at = row - chunk.start;
    if (kind === BYTES) return bytesAt(this.name, type, chunk, at);
    if (kind === TEXT) {
      // An Arrow library needs this class too, so it is there. It cannot decode shared memory.
      decoder ??= new TextDecoder('utf-8', { ignoreBOM: true });
      const bytes = bytesAt(this.name, type, chunk, at);
      return decoder.decode(bytes.buffer instanceof ArrayBuffer ? bytes : bytes.slice());
    }
    if (type.typeId === BOOL) return bitAt(chunk.values, chunk.firstBit + at) === 1;
    if (chunk.words && scale) return integerAt(chunk.words, at * scale.words, scale.words);
    return isHalf(type) ? halfOf(chunk.values[at] as number) : (chunk.values[at] as number);
  }

  private scaled(units: number | bigint): Fraction {
    const [times, over] = (this.scale as Scale).exact;
    return new Fraction(BigInt(units) * times, over);
  }

  /** As results show a row of a type with a scale, which is not null. */
  private shown(chunk: Chunk, at: number): number {
    const [{ words: count, times, over }, words] = [this.scale as Scale, chunk.words as Int32Array];
    const quick = quotientAt(words, at * count, count, over) * times;
    if (times === 1 ? !Number.isNaN(quick) : Number.isSafeInteger(quick)) return quick;
    return nearest(this.scaled(integerAt(words, at * count, count)));
  }

  at(row: number): Exact {
    return this.isMasked(row) ? null : this.stored(row);
  }

  valueAt(row: number): Exact {
    const stored = this.at(row);
    return this.scale === undefined || stored === null ? stored : this.scaled(stored as bigint);
  }

  readonly shownAt = (row: number): Exact =>
    this.isMasked(row) ? null : this.scale ? (this.elementAt(row) as Exact) : this.stored(row);

  probe(_: unknown, needle: NonNullable<Exact>): Probe {
    if (this.scale === undefined || typeof needle === 'number') return [needle, this.shownAt];
    const isInUnits = typeof needle === 'bigint' && this.type.typeId === TIMESTAMP;
    const exact = isInUnits ? this.scaled(needle) : numericOf(needle as Numeric);
    // Rounding keeps the order, so only a key that rounds as the needle does must be read exactly.
    const rounded = nearest(exact);
    const at = (row: number) => {
      const shown = this.shownAt(row) as number | null;
      return shown === rounded
        ? this.valueAt(row)
        : shown === null
          ? null
          : (shown - rounded) * Infinity;
    };
    return [exact, at];
  }

  *read(rows: Uint32Array | undefined, needsValues: boolean): Task<Buffers> {
    const { name, length, options, type, chunks, kind, stride } = this;
    if (rows || (kind === TEXT && options.collator)) {
      const source = needsValues ? { name, length, options, at: this.shownAt } : this;
      return yield* readValues(source, rows, needsValues);
    }
    const validity = yield* this.validity();
    if (needsValues && this.scale) return { values: yield* this.numbers(), validity };
    if (hasOffsets(type)) return { ...(yield* joinOffsets(name, chunks, length)), validity };
    if (isView(type) || kind === BYTES) {
      const bytesOf = (row: number) => {
        const chunk = this.chunkOf(row);
        return chunk ? bytesAt(name, type, chunk, row - chunk.start) : null;
      };
      return { ...(yield* joinBytes(name, length, bytesOf)), validity };
    }
    if (type.typeId === BOOL)
      return { values: yield* expandBits(chunks, length, ({ values }) => values), validity };
    const values = yield* piecesOf(chunks, length, stride);
    return {
      values,
      dtype: isHalf(type) ? 'f16' : undefined,
      decimalWords: stride > 1 ? stride : 0,
      validity,
    };
  }

  /** The number that results show for each row. One under a null may be anything. */
  private *numbers(): Task<Float64Array> {
    const numbers = allocate(Float64Array, this.length);
    if (!this.scale) return yield* joinValues(this.chunks, numbers);
    yield* eachStored(this.chunks, (chunk, from, to) => {
      for (let at = from; at < to; at++) numbers[chunk.start + at] = this.shown(chunk, at);
    });
    return numbers;
  }

  *elements(rows: RowNumbers): Task<unknown[]> {
    const { length, scale, type, kind, chunks } = this;
    const isNumber =
      kind === NUMBER && !isHalf(type) && chunks.every((it) => typeof it.values[0] !== 'bigint');
    if (this.choosesRows(4 * rows.length) || !(scale || isNumber))
      return yield* this.listed(rows, (row) => this.elementAt(row));
    const [numbers, validity] = [yield* this.numbers(), yield* this.ownValidity()];
    if (!validity && (yield* areBelow(rows, length))) return yield* gatherNumbers(numbers, rows);
    const elements = plainArray<number | null>(rows.length);
    // An engine that met the first null late would box all floats in one go.
    if (rows.length > 0) elements[0] = null;
    yield* inBatches(rows.length, (from, to) => {
      for (let at = from; at < to; at++) {
        const row = rows[at] as number;
        if (row < length && validity?.[row] !== 0) elements[at] = numbers[row] as number;
        else elements[at] = null;
      }
    });
    return elements;
  }

  elementAt(row: number): unknown {
    if (this.scale) {
      const chunk = this.chunkOf(row);
      return chunk ? this.shown(chunk, row - chunk.start) : null;
    }
    const stored = this.stored(row);
    // A result must not be a way to change the column.
    return this.kind === BYTES && stored ? new Uint8Array(stored as Uint8Array) : stored;
  }

  *snapshot(): Task<(...args: Parameters<Snapshot>) => VectorReader> {
    const [{ type }, chunks] = [this, yield* copyChunks(this.name, this.type, this.chunks)];
    return (name, options) => new VectorReader(name, type, chunks, options);
  }
}

// An Arrow vector that is no dictionary.

import { inTimedBatches, type Task } from '../../task.js';
import { plainArray, type RowNumbers } from '../arrays.js';
import type { Buffers, ColumnOptions, Probe, Reader, Snapshot } from '../reader.js';
import { joinBytes } from '../strings.js';
import { halfOf } from '../typed.js';
import { BYTES, type Exact, Fraction, type Numeric, nearest, numericOf, TEXT } from '../value.js';
import { readValues } from '../values.js';
import {
  bitAt,
  bytesAt,
  type Chunk,
  chunkAt,
  copyChunks,
  expandBits,
  isValid,
  joinOffsets,
  piecesOf,
  strideOf,
} from './chunks.js';
import {
  type ArrowType,
  BOOL,
  DECIMAL,
  hasOffsets,
  isHalf,
  isView,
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

  /** Arrow's own nulls, and those of the option. */
  protected *validity(): Task<Uint8Array | undefined> {
    const given = this.options.validity;
    if (!this.chunks.some(({ bitmap, stored, length }) => bitmap || stored < length)) return given;
    const bytes = yield* expandBits(this.chunks, this.length, ({ bitmap }) => bitmap);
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
      for (let at = from; at < to; at++) elements[at] = elementAt(rows[at] as number);
    });
    return elements;
  }
}

/** A decimal's unscaled value. */
function decimalAt(words: Int32Array, first: number, count: number): number | bigint {
  let top = first + count - 1;
  while (top > first + 1 && words[top] === (words[top - 1] as number) >> 31) top--;
  const small =
    top === first
      ? words[top]
      : (words[top] as number) * 2 ** 32 + ((words[first] as number) >>> 0);
  if (top <= first + 1 && Number.isSafeInteger(small)) return small as number;
  let value = BigInt(words[top] as number);
  while (top > first) value = (value << 32n) | BigInt((words[--top] as number) >>> 0);
  return value;
}

let decoder: TextDecoder | undefined;

export class VectorReader extends Chunked implements Reader {
  readonly kind: number | undefined;
  readonly isCostly: boolean;
  private readonly scale: [bigint, bigint] | undefined;
  private readonly stride: number;

  constructor(
    name: string,
    private readonly type: ArrowType,
    chunks: Chunk[],
    options: ColumnOptions,
  ) {
    super(name, chunks, options);
    this.kind = kindOfType(name, type);
    this.isCostly = this.kind === TEXT || this.kind === BYTES;
    this.scale = scaleOf(type);
    this.stride = strideOf(type);
  }

  /** Whether what it stores differs from its values, as for decimals and timestamps. */
  get isScaled(): boolean {
    return this.scale !== undefined;
  }

  /** With no scale applied, and whatever the option `validity` says. */
  private stored(row: number): Exact {
    const [chunk, { type, kind }] = [this.chunkOf(row), this];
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
    if (type.typeId === DECIMAL)
      return decimalAt(chunk.values as Int32Array, at * this.stride, this.stride);
    return isHalf(type) ? halfOf(chunk.values[at] as number) : (chunk.values[at] as number);
  }

  private scaled(units: number | bigint): Fraction {
    const [times, over] = this.scale as [bigint, bigint];
    return new Fraction(BigInt(units) * times, over);
  }

  /** As results show a stored value. */
  private shown(stored: Exact): Exact {
    if (this.scale === undefined || stored === null) return stored;
    const [whole, divisor] = [Number(stored) * Number(this.scale[0]), Number(this.scale[1])];
    const isExact = Number.isSafeInteger(whole) && Number.isSafeInteger(divisor);
    return isExact ? whole / divisor : nearest(this.scaled(stored as bigint));
  }

  at(row: number): Exact {
    return this.isMasked(row) ? null : this.stored(row);
  }

  valueAt(row: number): Exact {
    const stored = this.at(row);
    return this.scale === undefined || stored === null ? stored : this.scaled(stored as bigint);
  }

  readonly shownAt = (row: number): Exact => this.shown(this.at(row));

  probe(_: string, needle: NonNullable<Exact>): Probe {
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
    if (needsValues && this.scale)
      return yield* readValues({ name, length, options, at: this.shownAt }, rows, true);
    if (rows || (kind === TEXT && options.collator))
      return yield* readValues(this, rows, needsValues);
    const validity = yield* this.validity();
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
    const values = piecesOf(chunks, stride);
    return {
      values,
      dtype: isHalf(type) ? 'f16' : undefined,
      decimalWords: stride > 1 ? stride : 0,
      validity,
    };
  }

  elements(rows: RowNumbers): Task<unknown[]> {
    return this.listed(rows, (row) => this.elementAt(row));
  }

  elementAt(row: number): unknown {
    const stored = this.stored(row);
    // A result must not be a way to change the column.
    return this.kind === BYTES && stored
      ? new Uint8Array(stored as Uint8Array)
      : this.shown(stored);
  }

  *snapshot(): Task<(...args: Parameters<Snapshot>) => VectorReader> {
    const [{ type }, chunks] = [this, yield* copyChunks(this.name, this.type, this.chunks)];
    return (name, options) => new VectorReader(name, type, chunks, options);
  }
}

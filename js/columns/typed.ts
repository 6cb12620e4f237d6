// A typed array.

import { classOf } from '../arguments.js';
import type { TypedArray } from '../options.js';
import type { Task } from '../task.js';
import { copy, gather, type RowNumbers } from './arrays.js';
import type { Buffers, ColumnOptions, Reader, Snapshot } from './reader.js';
import { type Exact, NUMBER } from './value.js';

export function halfOf(bits: number, isBrain?: boolean): number {
  const [width, bias] = isBrain ? [7, 127] : [10, 15];
  const [exponent, fraction] = [(bits & 0x7fff) >> width, (bits % (1 << width)) / (1 << width)];
  const finite =
    exponent > 0 ? (1 + fraction) * 2 ** (exponent - bias) : fraction * 2 ** (1 - bias);
  const magnitude = exponent <= 2 * bias ? finite : fraction > 0 ? Number.NaN : Infinity;
  return bits > 0x7fff ? -magnitude : magnitude;
}

export class TypedReader implements Reader {
  readonly length: number;
  readonly kind = NUMBER;
  readonly isCostly = false;
  private readonly validity: Uint8Array | undefined;
  private readonly holdsHalves: boolean;

  constructor(
    readonly name: string,
    readonly typed: TypedArray,
    readonly options: ColumnOptions,
  ) {
    this.length = typed.length;
    this.validity = options.validity;
    this.holdsHalves =
      (options.dtype === 'f16' || options.dtype === 'bf16') && classOf(typed) === 'Uint16Array';
  }

  at(row: number): Exact {
    if (this.validity !== undefined && this.validity[row] === 0) return null;
    const key = this.typed[row] as number;
    return this.holdsHalves ? halfOf(key, this.options.dtype === 'bf16') : key;
  }

  choosesRows(): boolean {
    return false;
  }

  *read(): Task<Buffers> {
    yield;
    return { values: this.typed, dtype: this.options.dtype, validity: this.validity };
  }

  elements(rows: RowNumbers): Task<TypedArray> {
    return gather(this.typed, rows);
  }

  *snapshot(): Task<Snapshot> {
    const typed = yield* copy(this.typed);
    return (name, options) => new TypedReader(name, typed, options);
  }
}

// A typed array, with a validity or with only some of its rows wanted.

import { classOf, refuse } from '../arguments.js';
import type { TypedArray } from '../options.js';
import { helper, inStints, type Task } from '../task.js';
import {
  allocate,
  copy,
  gather,
  NONE,
  positionsWhere,
  type Rows,
  type Unsigned,
  viewAs,
} from './arrays.js';
import type { Reading, Source, Values } from './source.js';
import { isNumeric } from './value.js';

export function halfOf(bits: number, isBrain?: boolean): number {
  const [width, bias] = isBrain ? [7, 127] : [10, 15];
  const [exponent, fraction] = [(bits & 0x7fff) >> width, (bits % (1 << width)) / (1 << width)];
  const finite =
    exponent > 0 ? (1 + fraction) * 2 ** (exponent - bias) : fraction * 2 ** (1 - bias);
  const magnitude = exponent <= 2 * bias ? finite : fraction > 0 ? Number.NaN : Infinity;
  return bits > 0x7fff ? -magnitude : magnitude;
}

export function* widenHalves(halves: TypedArray, isBrain?: boolean): Task<Float32Array> {
  const [bits, floats] = [viewAs(Uint16Array, halves), allocate(Float32Array, halves.length)];
  yield* inStints(bits.length, (from, to) => {
    for (let at = from; at < to; at++) floats[at] = halfOf(bits[at] as number, isBrain);
  });
  return floats;
}

export class TypedColumn implements Source {
  readonly length: number;
  readonly typedClass: string;

  constructor(
    private readonly keys: TypedArray,
    private readonly reading: Reading,
  ) {
    this.length = keys.length;
    this.typedClass = classOf(keys);
  }

  private lowBits(key: number | bigint): number | bigint {
    const { keyBits } = this.reading;
    if (keyBits === undefined) return key;
    return typeof key === 'bigint' ? BigInt.asUintN(keyBits, key) : key % 2 ** keyBits;
  }

  *read(rows: Rows): Task<Values> {
    const { dtype, keyBits } = this.reading;
    const keys = yield* gather(this.keys, rows);
    const flags = this.reading.validity && (yield* gather(this.reading.validity, rows));
    const nulls = flags ? yield* positionsWhere(flags.length, (at) => flags[at] === 0) : NONE;
    if (nulls.length === 0) return { keys, nulls, isBorrowed: !rows, told: { dtype, keyBits } };

    // The engine will see neither option, so it checks them here.
    yield* helper('sort', keys.subarray(0, 0), { dtype, keyBits });
    if (dtype?.endsWith('f16') || this.typedClass === 'Float16Array') {
      return { keys: yield* widenHalves(keys, dtype === 'bf16'), nulls };
    }
    if (keyBits === undefined) return { keys, nulls, isBorrowed: !rows };
    const low = (yield* copy(keys)) as Unsigned;
    yield* inStints(low.length, (from, to) => {
      for (let at = from; at < to; at++) low[at] = this.lowBits(low[at] as number) as number;
    });
    return { keys: low, nulls };
  }

  numbers(rows: Rows): Task<Values> {
    return this.read(rows);
  }

  elements(rows: Uint32Array): Task<TypedArray> {
    return gather(this.keys, rows);
  }

  exact(row: number): unknown {
    const [{ dtype, validity }, key] = [this.reading, this.keys[row] as number];
    if (validity?.[row] === 0) return null;
    const isBits = dtype?.endsWith('f16') && this.typedClass === 'Uint16Array';
    return isBits ? halfOf(key, dtype === 'bf16') : key;
  }

  needle(name: string, value: unknown): unknown {
    return isNumeric(value) ? value : refuse(name, value, 'a number, as the keys are');
  }

  *snapshot() {
    const keys = yield* copy(this.keys);
    return (_: string, reading: Reading) => new TypedColumn(keys, reading);
  }
}

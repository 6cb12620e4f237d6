// Finds out what kind of column an argument is, and which of its rows take part.

import { classOf, refuse } from '../arguments.js';
import { isTyped, type Rows } from '../columns/arrays.js';
import { isVector } from '../columns/arrow/chunks.js';
import { arrowColumn } from '../columns/arrow/column.js';
import { isKept, type Keeper, KeptColumn } from '../columns/kept.js';
import { PlainColumn } from '../columns/plain.js';
import { checkLength, checkRowCount, type Reading, type Source } from '../columns/source.js';
import { TypedColumn } from '../columns/typed.js';
import { inStints, type Task } from '../task.js';
import { checkAttached, checkClass, type Fields } from './options.js';

/** A call with its options read. */
export interface Call {
  name: string;
  first: unknown;
  second: unknown;
  options: Fields;
  /** The sorter's, in an entry that has any. */
  keeper: (() => Keeper) | undefined;
}

export function isColumn(value: unknown): boolean {
  return isTyped(value) || Array.isArray(value) || isKept(value) || isVector(value);
}

function sourceOf(name: string, column: unknown, reading: Reading, keeper?: () => Keeper): Source {
  if (isKept(column)) return new KeptColumn(name, column, reading, keeper?.());
  checkAttached(name, column);
  if (isTyped(column)) return new TypedColumn(column, reading);
  if (Array.isArray(column)) return new PlainColumn(name, column, reading);
  if (isVector(column)) return arrowColumn(name, column, reading);
  const isMemory = classOf(column).endsWith('ArrayBuffer');
  const others = isMemory
    ? ': view it, as in new Float32Array(buffer)'
    : ', a plain array, an Arrow vector or a kept column';
  return refuse(name, column, `a typed array${others}`);
}

export function open(name: string, column: unknown, reading: Reading, keeper?: () => Keeper) {
  const source = sourceOf(name, column, reading, keeper);
  const { validity, dtype, keyBits } = reading;
  checkRowCount(name, source.length);
  if (validity) checkLength('validity', validity.length, name, source.length);
  if ((dtype ?? keyBits) !== undefined && !source.typedClass) {
    throw new TypeError(`${dtype ? 'dtype' : 'keyBits'} is given, but ${name} is no typed array`);
  }
  return source;
}

/** Takes `rows` out of the options. `groups` stands for them and for `offsets`. */
export function takeRows({ rows, groups, ...options }: Fields): [Rows, Fields] {
  const clash = (name: string, others: string[], given: Fields) => {
    const other = others.find((it) => given[it] !== undefined);
    if (other) throw new TypeError(`${name} and ${other} are both given, but only one may be`);
  };
  if (groups !== undefined) {
    clash('groups', ['rows', 'offsets', 'shape'], { rows, ...options });
    ({ rows, offsets: options.offsets } = Object(groups));
    if (options.offsets === undefined) refuse('options.groups', groups, 'a result of groupBy');
    checkClass('options.groups.rows', rows, 'Uint32Array');
  }
  if (rows) {
    clash('rows', ['shape'], options);
    checkRowCount('rows', (rows as Uint32Array).length);
  }
  return [rows as Rows, options];
}

export function refuseRow(rows: Uint32Array, at: number, length: number): never {
  throw new RangeError(
    `rows[${at}] is ${rows[at]}, but must be below ${length}, the columns' length`,
  );
}

export function* checkRows(rows: Rows, length: number): Task {
  if (!rows) return;
  yield* inStints(rows.length, (from, to) => {
    for (let at = from; at < to; at++)
      if ((rows[at] as number) >= length) refuseRow(rows, at, length);
  });
}

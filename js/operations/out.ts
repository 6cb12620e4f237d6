// The option `out`, for results that were put together here.

import { classOf, refuse } from '../arguments.js';
import { copyInto, isTyped, viewAs } from '../columns/arrays.js';
import { checkLength } from '../columns/source.js';
import type { TypedArray } from '../options.js';
import type { Task } from '../task.js';
import { checkClass, type Fields, readFields } from './options.js';

/** The arrays of `out`, as they are when the call is made. */
export function readOut(out: unknown, fields: string | undefined): Fields {
  const arrays = fields ? readFields('out', out, fields) : { '': out };
  for (const field of fields?.split(' ') ?? ['']) {
    if (!isTyped(arrays[field])) refuse(pathOf(field), arrays[field], 'a typed array');
  }
  return arrays;
}

const pathOf = (field: string) => (field ? `out.${field}` : 'out');

function overlap(a: TypedArray, b: TypedArray): boolean {
  const [start, end] = [
    Math.max(a.byteOffset, b.byteOffset),
    (it: TypedArray) => it.byteOffset + it.byteLength,
  ];
  return a.buffer === b.buffer && start < Math.min(end(a), end(b));
}

export function* writeOut(arrays: Fields, result: unknown): Task {
  const pairs = Object.entries(arrays).map(([field, target]) => {
    const [name, part] = [pathOf(field), field ? (result as Fields)[field] : result];
    if (!isTyped(part)) throw new TypeError(`${name} is given, but this result is no typed array`);
    checkClass(name, target, classOf(part));
    checkLength(name, (target as TypedArray).length, 'the result', part.length);
    return [target as TypedArray, part] as const;
  });
  if (pairs[0] && pairs[1] && overlap(pairs[0][0], pairs[1][0])) {
    throw new RangeError('the arrays of out overlap, but each needs its own memory');
  }
  for (const [target, part] of pairs)
    yield* copyInto(viewAs(Uint8Array, target), viewAs(Uint8Array, part));
}

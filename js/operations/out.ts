// The option `out`, for results that were put together here.

import { checkLength, classOf, type Fields, refuse } from '../arguments.js';
import { checkAttached, copyInto, isTyped, viewAs } from '../columns/arrays.js';
import type { TypedArray } from '../options.js';
import type { Task } from '../task.js';

function overlap(a: TypedArray, b: TypedArray): boolean {
  const end = (it: TypedArray) => it.byteOffset + it.byteLength;
  return a.buffer === b.buffer && Math.max(a.byteOffset, b.byteOffset) < Math.min(end(a), end(b));
}

/** Takes the arrays of `out` as they are now. Returns what writes a result there, and gives `out`. */
export function writerTo(
  out: unknown,
  fields: string[] | undefined,
): (result: unknown) => Task<unknown> {
  if (
    fields &&
    (classOf(out) !== 'Object' ||
      Object.entries(out as Fields).some(
        ([it, value]) => value !== undefined && !fields.includes(it),
      ))
  ) {
    refuse('out', out, `{ ${fields.join(', ')} }`);
  }
  const targets = (fields ?? ['']).map((field) => {
    const [name, target] = field ? [`out.${field}`, (out as Fields)[field]] : ['out', out];
    return isTyped(target) ? { field, name, target } : refuse(name, target, 'a typed array');
  });
  const [first, second] = targets;
  if (first && second && overlap(first.target, second.target)) {
    throw new RangeError('the arrays of out overlap, but each needs its own memory');
  }

  return function* (result) {
    const copies = targets.map(({ field, name, target }) => {
      const part = field ? (result as Fields)[field] : result;
      if (!isTyped(part))
        throw new TypeError(`${name} is given, but this result is no typed array`);
      if (classOf(target) !== classOf(part)) refuse(name, target, `a ${classOf(part)}`);
      checkAttached(name, target);
      checkLength(name, target.length, 'the result', part.length);
      return copyInto(viewAs(Uint8Array, target), viewAs(Uint8Array, part));
    });
    for (const copy of copies) yield* copy;
    return out;
  };
}

// The rival for top-k: a binary heap in plain JS, held in the result's own typed arrays.
// The weakest winner is at the root, so most keys cost one comparison.

import type { Indexed } from 'wgsort';

function isWeaker(value: number, index: number, other: number, otherIndex: number): boolean {
  // Worked out every time: at the first tie, a branch never taken would discard the compiled code.
  const isLater = index > otherIndex;
  return value === other ? isLater : value < other;
}

/** Puts a key at `from`, or as far below it as it belongs. */
function sink(
  values: Float32Array,
  indices: Uint32Array,
  size: number,
  from: number,
  value: number,
  index: number,
): void {
  let hole = from;
  for (let child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
    let weakest = values[child] as number;
    let position = indices[child] as number;
    if (child + 1 < size) {
      const right = values[child + 1] as number;
      const rightPosition = indices[child + 1] as number;
      if (isWeaker(right, rightPosition, weakest, position)) {
        weakest = right;
        position = rightPosition;
        child++;
      }
    }
    if (isWeaker(value, index, weakest, position)) break;
    values[hole] = weakest;
    indices[hole] = position;
    hole = child;
  }
  values[hole] = value;
  indices[hole] = index;
}

/** The next position from `from` whose key beats `bar`. A loop with no call in it compiles best. */
function nextAbove(keys: Float32Array, from: number, bar: number): number {
  const { length } = keys;
  for (let at = from; at < length; at++) if ((keys[at] as number) > bar) return at;
  return length;
}

/** The `k` largest keys, largest first. */
export function heapTopk(keys: Float32Array, k: number): Indexed<Float32Array> {
  const values = new Float32Array(k);
  const indices = new Uint32Array(k);
  for (let at = k - 1; at >= 0; at--) sink(values, indices, k, at, keys[at] as number, at);
  let at = nextAbove(keys, k, values[0] as number);
  while (at < keys.length) {
    sink(values, indices, k, 0, keys[at] as number, at);
    at = nextAbove(keys, at + 1, values[0] as number);
  }
  for (let size = k - 1; size > 0; size--) {
    const value = values[size] as number;
    const index = indices[size] as number;
    values[size] = values[0] as number;
    indices[size] = indices[0] as number;
    sink(values, indices, size, 0, value, index);
  }
  return { values, indices };
}

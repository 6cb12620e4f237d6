// Exact checks of results on the CPU.

export type Compare = (a: number, b: number) => number;

export function areEqual(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return at === a.length && at === b.length;
}

/** Checks one output in full. There is only one right output, so the rest just have to equal it. */
export function onceInFull<T extends Uint32Array | Float64Array>(isRight: (output: T) => boolean) {
  let known: ArrayLike<number> | undefined;
  return (output: T) => {
    if (!known && isRight(output)) known = output.slice();
    return known !== undefined && areEqual(output, known);
  };
}

/** Checks that an order is exactly `k` places, from `skip` on, of the stable sort of `length` keys. */
export function orderCheck(k: number, length: number, compare: Compare, skip = 0) {
  const precedes = (a: number, b: number) => (compare(a, b) || a - b) < 0;
  function placeOf(index: number): number {
    let ahead = 0;
    for (let at = 0; at < length; at++) if (precedes(at, index)) ahead++;
    return ahead;
  }
  return onceInFull((order: Uint32Array) => {
    if (order.length !== k) return false;
    for (let place = 0; place < k; place++) {
      const index = order[place] as number;
      if (index >= length || (place > 0 && !precedes(order[place - 1] as number, index)))
        return false;
    }
    // Positions that rise strictly are distinct, so a whole order has left none out.
    if (k === length) return true;
    if (skip > 0 && placeOf(order[0] as number) !== skip) return false;
    return placeOf(order[k - 1] as number) === skip + k - 1;
  });
}

/** Orders rows by `keys`, with nulls last. */
export function withNullsLast(keys: ArrayLike<number>, validity: Uint8Array): Compare {
  return (a, b) =>
    validity[a] && validity[b]
      ? (keys[a] as number) - (keys[b] as number)
      : (validity[b] as number) - (validity[a] as number);
}

/** Whether `moved` holds the keys that `order` names. */
export function areGathered(moved: ArrayLike<number>, keys: ArrayLike<number>, order: Uint32Array) {
  let place = 0;
  while (place < order.length && moved[place] === keys[order[place] as number]) place++;
  return place === order.length && place === moved.length;
}

/** Whether `found` is the quantile `q`, going by the keys next to it and how many come before. */
function isQuantile(found: number, q: number, keys: Float64Array, validity?: Uint8Array): boolean {
  let [count, below, equal, before, after] = [0, 0, 0, -Infinity, Infinity];
  for (let at = 0; at < keys.length; at++) {
    if (validity && !validity[at]) continue;
    const key = keys[at] as number;
    count++;
    if (key < found) {
      below++;
      if (key > before) before = key;
    } else if (key === found) equal++;
    else if (key < after) after = key;
  }
  function keyAt(place: number): number {
    if (place < below) return place === below - 1 ? before : Number.NaN;
    if (place < below + equal) return found;
    return place === below + equal ? after : Number.NaN;
  }
  const rank = (count - 1) * q;
  const [a, b] = [keyAt(Math.floor(rank)), keyAt(Math.ceil(rank))];
  return found === a + (b - a) * (rank % 1);
}

export function areQuantiles(
  found: ArrayLike<number>,
  qs: number[],
  keys: Float64Array,
  validity?: Uint8Array,
): boolean {
  return (
    found.length === qs.length &&
    qs.every((q, at) => isQuantile(found[at] as number, q, keys, validity))
  );
}

// Exact checks of results on the CPU.

export type Compare = (a: number, b: number) => number;

export function areEqual(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return at === a.length && at === b.length;
}

/** Whether `order` is exactly the first `k` positions of the stable sort of `length` keys. */
function startsStableSort(order: Uint32Array, k: number, length: number, compare: Compare) {
  const precedes = (a: number, b: number) => (compare(a, b) || a - b) < 0;
  if (order.length !== k) return false;
  for (let place = 0; place < k; place++) {
    const index = order[place] as number;
    if (index >= length || (place > 0 && !precedes(order[place - 1] as number, index)))
      return false;
  }
  // Positions that rise strictly are distinct, so a whole order has left none out.
  if (k === length) return true;
  const last = order[k - 1] as number;
  let ahead = 0;
  for (let at = 0; at < length; at++) if (precedes(at, last)) ahead++;
  return ahead === k - 1;
}

/** Checks one order in full. There is only one right order, so the rest just have to equal it. */
export function orderCheck(k: number, length: number, compare: Compare) {
  let known: Uint32Array | undefined;
  return (order: Uint32Array) => {
    if (!known && startsStableSort(order, k, length, compare)) known = order.slice();
    return known !== undefined && areEqual(order, known);
  };
}

/** Whether `moved` holds the keys that `order` names. */
export function areGathered(moved: ArrayLike<number>, keys: ArrayLike<number>, order: Uint32Array) {
  let place = 0;
  while (place < order.length && moved[place] === keys[order[place] as number]) place++;
  return place === order.length && place === moved.length;
}

// The plain JavaScript that wgsort replaces. Its results are also what ours must equal.

import { type Compare, comparator, fresh, type Order } from './compile.js';
import type { List } from './forms.js';
import type { Value } from './values.js';

type ByRow = (...lists: List[]) => Compare<number>;

/** Compiled anew for each case, so it may use nothing from outside itself. */
function write(byRow: ByRow, byValue: Compare<Value>, { kind, hasNulls, collator }: Order) {
  const isBareText = kind === 'string' && !hasNulls && !collator;

  /** Typed arrays and text sort fastest with no comparator. */
  const sort = (list: List) =>
    list.slice().sort(isBareText || ArrayBuffer.isView(list) ? undefined : byValue);

  /** A plain array, whose sort makes use of runs. */
  function argsort(lists: List[]): number[] {
    const { length } = lists[0] as List;
    const rows = new Array<number>(length);
    for (let row = 0; row < length; row++) rows[row] = row;
    return rows.sort(byRow(...lists));
  }

  const gather = <T>(list: ArrayLike<T>, rows: number[]) => rows.map((row) => list[row] as T);

  /** The first `k` rows, through a heap whose root is the worst of them. */
  function best(length: number, k: number, compare: Compare<number>): number[] {
    const stable = (a: number, b: number) => compare(a, b) || a - b;
    const heap = Array.from({ length: Math.min(k, length) }, (_, row) => row);
    if (k >= length) return heap.sort(compare);
    heap.sort((a, b) => stable(b, a));
    for (let row = k; row < length; row++) {
      if (compare(row, heap[0] as number) >= 0) continue;
      let at = 0;
      for (let child = 1; child < k; at = child, child = 2 * at + 1) {
        if (child + 1 < k && stable(heap[child + 1] as number, heap[child] as number) > 0) child++;
        if (stable(heap[child] as number, row) < 0) break;
        heap[at] = heap[child] as number;
      }
      heap[at] = row;
    }
    return heap.sort(stable);
  }

  function argpartition(list: List, kth: number): number[] {
    const pivot = sort(list)[kth] as Value;
    const [before, tied, after]: [number[], number[], number[]] = [[], [], []];
    for (let row = 0; row < list.length; row++) {
      const side = byValue(list[row] as Value, pivot);
      (side < 0 ? before : side > 0 ? after : tied).push(row);
    }
    return before.concat(tied, after);
  }

  function quantiles(list: ArrayLike<Value>, qs: number[]): number[] {
    const all = new Float64Array(list.length);
    let count = 0;
    for (let row = 0; row < list.length; row++) {
      if (list[row] !== null) all[count++] = Number(list[row]);
    }
    const sorted = (count < all.length ? all.subarray(0, count) : all).sort();
    return qs.map((q) => {
      const place = (count - 1) * q;
      const a = sorted[Math.floor(place)] ?? Number.NaN;
      return a + ((sorted[Math.ceil(place)] ?? a) - a) * (place % 1);
    });
  }

  function quantilesBy(codes: Int32Array, list: List, qs: number[]): number[] {
    const groups: Value[][] = [];
    for (let row = 0; row < list.length; row++) {
      const code = codes[row] as number;
      groups[code] ??= [];
      groups[code].push(list[row] as Value);
    }
    const all: number[] = [];
    for (const group of groups) if (group) all.push(...quantiles(group, qs));
    return all;
  }

  function sortEach(list: List, offsets: Uint32Array): Value[] {
    const all = new Array<Value>(list.length);
    for (let group = 1, row = 0; group < offsets.length; group++) {
      const part = list.slice(row, offsets[group]);
      part.sort(ArrayBuffer.isView(part) ? undefined : byValue);
      for (let at = 0; at < part.length; at++) all[row++] = part[at] as Value;
    }
    return all;
  }

  function groupBySort(lists: List[]) {
    const [rows, compare] = [argsort(lists), byRow(...lists)];
    const offsets = [0];
    for (let at = 1; at < rows.length; at++) {
      if (compare(rows[at - 1] as number, rows[at] as number) !== 0) offsets.push(at);
    }
    const firsts = gather(rows, offsets);
    offsets.push(rows.length);
    return { rows, offsets, keys: lists.map((list) => gather(list, firsts)) };
  }

  const keyOf = (value?: Value) => (kind === 'Date' && value ? (value as Date).getTime() : value);

  function groupByMap(list: List) {
    const groups = new Map<unknown, [number, ...number[]]>();
    for (let row = 0; row < list.length; row++) {
      const key = keyOf(list[row]);
      if (!groups.get(key)?.push(row)) groups.set(key, [row]);
    }
    const compare = byRow(list);
    const [rows, offsets, keys] = [new Uint32Array(list.length), [0], [] as unknown[]];
    let end = 0;
    for (const group of [...groups.values()].sort((a, b) => compare(a[0], b[0]))) {
      for (const row of group) rows[end++] = row;
      offsets.push(end);
      keys.push(list[group[0]]);
    }
    return { rows, offsets, keys: [keys] };
  }

  function uniqueBySort(list: List) {
    const { rows, offsets, keys } = groupBySort([list]);
    const starts = offsets.slice(0, -1);
    const counts = starts.map((start, group) => (offsets[group + 1] as number) - start);
    return { values: keys[0], counts, indices: gather(rows, starts) };
  }

  function uniqueByMap(list: List) {
    const seen = new Map<unknown, { first: number; count: number }>();
    for (let row = 0; row < list.length; row++) {
      const key = keyOf(list[row]);
      const entry = seen.get(key);
      if (entry) entry.count++;
      else seen.set(key, { first: row, count: 1 });
    }
    const compare = byRow(list);
    const entries = [...seen.values()].sort((a, b) => compare(a.first, b.first));
    const indices = entries.map(({ first }) => first);
    return { values: gather(list, indices), counts: entries.map(({ count }) => count), indices };
  }

  function rank(list: List): Float64Array {
    const [rows, compare] = [argsort([list]), byRow(list)];
    const ranks = new Float64Array(rows.length);
    for (let at = 0, place = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      if (at > 0 && compare(rows[at - 1] as number, row) !== 0) place = at;
      ranks[row] = list[row] === null ? Number.NaN : place;
    }
    return ranks;
  }

  /** With `at`, it reads only the keys that it visits. */
  function bisect(list: ArrayLike<Value>, needles: List, at?: (row: number) => Value) {
    const places = new Array<number>(needles.length);
    for (let needle = 0; needle < needles.length; needle++) {
      let low = 0;
      for (let high = list.length; low < high; ) {
        const middle = (low + high) >>> 1;
        const key = at ? at(middle) : (list[middle] as Value);
        if (byValue(key, needles[needle] as Value) < 0) low = middle + 1;
        else high = middle;
      }
      places[needle] = low;
    }
    return places;
  }

  const sorts = { sort, sortEach, argsort, gather, best, argpartition, rank, bisect };
  const groups = { groupBySort, groupByMap, uniqueBySort, uniqueByMap };
  return { byRow, byValue, ...sorts, ...groups, quantiles, quantilesBy };
}

export function plainJs(orders: Order[]) {
  const first = orders[0] as Order;
  return fresh(write)(comparator('rows', orders), comparator<Value>('values', [first])(), first);
}

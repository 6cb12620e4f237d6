// The rival for a first page: a binary heap of row numbers, with the last of the page at its root.

/** The first `k` rows of the stable sort. It names nothing outside itself, so it can be copied. */
export function heapFirst<T>(
  length: number,
  k: number,
  itemAt: (row: number) => T,
  compare: (a: T, b: T) => number,
): number[] {
  const order = (a: number, b: number) => compare(itemAt(a), itemAt(b)) || a - b;
  // Falling order is a heap.
  const heap = Array.from({ length: k }, (_, row) => row).sort((a, b) => order(b, a));
  function replaceRoot(row: number): T {
    let hole = 0;
    for (let child = 1; child < k; child = 2 * hole + 1) {
      if (child + 1 < k && order(heap[child + 1] as number, heap[child] as number) > 0) child++;
      if (order(row, heap[child] as number) > 0) break;
      heap[hole] = heap[child] as number;
      hole = child;
    }
    heap[hole] = row;
    return itemAt(heap[0] as number);
  }
  let bar = itemAt(heap[0] as number);
  for (let row = k; row < length; row++) if (compare(bar, itemAt(row)) > 0) bar = replaceRoot(row);
  return heap.sort(order);
}

const copies = new Map<unknown, typeof heapFirst>();

/** A copy for one comparator, which the engine can then inline, as in a heap written for it. */
export function heapFor(compare: unknown): typeof heapFirst {
  // Copies with the same source would share their compiled code.
  const copy = copies.get(compare) ?? new Function(`return ${heapFirst} // ${copies.size}`)();
  copies.set(compare, copy);
  return copy;
}

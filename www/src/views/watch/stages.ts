import type { Sorter } from 'wgsort';

export type Algorithm = 'bitonic' | 'merge' | 'radix' | 'select';

export interface Stage {
  label: string;
  /** What changed, worked out from the arrangement itself. */
  effect: string;
  indices: Uint32Array;
  /** The positions whose keys are still in play. */
  live: [start: number, end: number];
}

export function specFor(algorithm: Algorithm, length: number, descending: boolean) {
  const common = { dtype: 'f32' as const, shape: [length], descending };
  return algorithm === 'select'
    ? { op: 'partition' as const, ...common, kth: length >> 1 }
    : { op: 'argsort' as const, ...common, algorithm };
}

const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

function countRuns(keys: Float32Array, indices: Uint32Array, descending: boolean): number {
  const sign = descending ? -1 : 1;
  const startsRun = (index: number, i: number) =>
    i === 0 || sign * keys[index] < sign * keys[indices[i - 1]];
  return indices.filter(startsRun).length;
}

/**
 * A select's groups each keep input order, so the undecided keys lie within the rising run of
 * indices around `kth`. The run is wider than they are when it happens to rise across a border.
 */
function risingRun(indices: Uint32Array, kth: number, [first, last]: Stage['live']): Stage['live'] {
  let [start, end] = [kth, kth + 1];
  while (start > first && indices[start - 1] < indices[start]) start--;
  while (end < last && indices[end - 1] < indices[end]) end++;
  return [start, end];
}

/** The input, then the arrangement after each GPU stage. */
export async function traceStages(
  sorter: Sorter,
  keys: Float32Array,
  spec: ReturnType<typeof specFor>,
): Promise<Stage[]> {
  let last: Stage = {
    label: 'Input',
    effect: `${keys.length} keys, as they arrive.`,
    indices: Uint32Array.from(keys.keys()),
    live: [0, keys.length],
  };
  const stages = [last];
  for await (const { label, indices } of sorter.trace(keys, spec)) {
    const moved = plural(indices.filter((index, i) => index !== last.indices[i]).length, 'key');
    const live = spec.op === 'partition' ? risingRun(indices, spec.kth, last.live) : last.live;
    const left =
      spec.op === 'partition'
        ? `at most ${plural(live[1] - live[0], 'candidate')} for the median`
        : plural(countRuns(keys, indices, spec.descending), 'sorted run');
    last = { label, effect: `${moved} moved, leaving ${left}.`, indices, live };
    stages.push(last);
  }
  return stages;
}

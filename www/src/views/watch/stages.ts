import type { Sorter } from 'wgsort';

export type Algorithm = 'bitonic' | 'merge' | 'radix' | 'sample' | 'select';

export interface Stage {
  label: string;
  /** What changed, worked out from the arrangement itself. */
  effect: string;
  indices: Uint32Array;
  /** The positions whose keys are still in play. */
  live: readonly [start: number, end: number];
}

const KEY_BITS = 32;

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

/** The longest way that any key still has to go, from one arrangement to the other. */
function farthest(indices: Uint32Array, result: Uint32Array): number {
  return Math.max(...indices.map((index, place) => Math.abs(result.indexOf(index) - place)));
}

/**
 * The positions of the keys that share their top `bits` bits with the key at `kth`: those that a
 * select has not told from it yet.
 */
function candidates(keys: Float32Array, indices: Uint32Array, kth: number, bits: number) {
  const words = new Uint32Array(keys.buffer, keys.byteOffset, keys.length);
  const isCandidate = (index: number) => Math.clz32(words[index] ^ words[indices[kth]]) >= bits;
  return [indices.findIndex(isCandidate), indices.findLastIndex(isCandidate) + 1] as const;
}

/** The input, then the arrangement after each GPU stage. */
export async function traceStages(
  sorter: Sorter,
  keys: Float32Array,
  spec: ReturnType<typeof specFor>,
  signal: AbortSignal,
): Promise<Stage[]> {
  const traced: Pick<Stage, 'label' | 'indices'>[] = [
    { label: 'Input', indices: Uint32Array.from(keys.keys()) },
  ];
  for await (const stage of sorter.trace(keys, spec)) {
    signal.throwIfAborted();
    traced.push(stage);
  }
  signal.throwIfAborted();

  const all = [0, keys.length] as const;
  return traced.map(({ label, indices }, number) => {
    const stage = (effect: string, live: Stage['live'] = all) => ({ label, effect, indices, live });
    if (number === 0) return stage(`${keys.length} keys, as they arrive.`);
    const before = traced[number - 1].indices;
    const moved = plural(indices.filter((index, i) => index !== before[i]).length, 'key');
    if (spec.op !== 'partition') {
      // Runs hide what buckets do: they bring each key near its place, and leave many short runs.
      const gap =
        spec.algorithm === 'sample' && farthest(indices, traced[traced.length - 1].indices);
      if (gap)
        return stage(`${moved} moved. All are within ${plural(gap, 'place')} of where they end.`);
      const runs = plural(countRuns(keys, indices, spec.descending), 'sorted run');
      return stage(`${moved} moved, leaving ${runs}.`);
    }
    // Each stage of a select decides by one more digit, and its digits are equally wide.
    const bits = (KEY_BITS * number) / (traced.length - 1);
    const live = candidates(keys, indices, spec.kth, bits);
    const count = live[1] - live[0];
    const left =
      bits < KEY_BITS
        ? `${plural(count, 'candidate')} for the median`
        : `${plural(count, 'key')} equal to the median`;
    return stage(`${moved} moved, leaving ${left}.`, live);
  });
}

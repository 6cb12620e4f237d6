// Groups, ranks and searches, from typed columns.

import { rank } from 'd3-array';
import { randomCodes, randomDoubles } from '../../inputs.js';
import { areEqual, onceInFull, orderCheck } from '../checks.js';
import type { TableProblem } from './problems.js';

const GROUPS = 200;
const GROUP_NAMES = Array.from({ length: GROUPS }, (_, group) => group);

interface Grouped {
  rows: Uint32Array;
  offsets: Uint32Array;
  keys: ArrayLike<number>[];
}

export function groupProblem(length: number): TableProblem<Grouped> {
  const codes = randomCodes(length, GROUPS);
  const isOrder = orderCheck(length, length, (a, b) => (codes[a] as number) - (codes[b] as number));
  const sizes = new Uint32Array(GROUPS);
  for (const code of codes) sizes[code] = (sizes[code] as number) + 1;
  const bounds = [0];
  for (const size of sizes) bounds.push((bounds.at(-1) as number) + size);
  return {
    ours: (sorter) => sorter.groupBy([codes]),
    isRight: ({ rows, offsets, keys: [names = []] }) =>
      isOrder(rows) && areEqual(offsets, bounds) && areEqual(names, GROUP_NAMES),
  };
}

/** Keys of one rank must be equal, and the next rank must start where they end, with a larger key. */
function areRanks(ranks: Float64Array, keys: Float64Array): boolean {
  const { length } = keys;
  const [counts, keyOf] = [new Uint32Array(length), new Float64Array(length)];
  for (let row = 0; row < length; row++) {
    const place = ranks[row] as number;
    if (counts[place] && keyOf[place] !== keys[row]) return false;
    counts[place] = (counts[place] as number) + 1;
    keyOf[place] = keys[row] as number;
  }
  for (let place = 0, last = -Infinity; place < length; place += counts[place] as number) {
    if (!counts[place] || (keyOf[place] as number) <= last) return false;
    last = keyOf[place] as number;
  }
  return ranks.length === length;
}

export function rankProblem(length: number): TableProblem<Float64Array> {
  const keys = randomDoubles(length);
  return {
    ours: (sorter) => sorter.rank(keys),
    rivals: { d3: () => rank(keys) },
    isRight: onceInFull((ranks: Float64Array) => areRanks(ranks, keys)),
  };
}

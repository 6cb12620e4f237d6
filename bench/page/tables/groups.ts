// Groups, ranks and searches, from typed columns.

import { quantile, range, rank, rollup } from 'd3-array';
import { randomCodes, randomDoubles, shuffled, uniform } from '../../inputs.js';
import { areEqual, areGathered, areQuantiles, onceInFull, orderCheck } from '../checks.js';
import { heapFor } from './first.js';
import type { TableProblem } from './problem.js';

const GROUPS = 200;
const GROUP_NAMES = range(GROUPS);
const QUARTILES = [0.25, 0.5, 0.75];
/** How many pairs of needles take turns. */
const SEARCHES = 64;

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

/** Values in groups. For the checks, `members` has each group's rows and values. */
function groupedValues(length: number) {
  const [codes, values] = [randomCodes(length, GROUPS), randomDoubles(length)];
  const rowsOf = GROUP_NAMES.map((): number[] => []);
  for (let row = 0; row < length; row++) rowsOf[codes[row] as number]?.push(row);
  const members = rowsOf.map((rows) => ({
    rows,
    keys: Float64Array.from(rows, (row) => values[row] as number),
  }));
  return { codes, values, members };
}

/** A rival's groups, laid out as ours are. */
function flattened(groups: Map<number | undefined, number[]>) {
  const names = [...groups.keys()].map(Number).sort((a, b) => a - b);
  return { names, all: names.flatMap((name) => groups.get(name) ?? []) };
}

export function quartilesProblem(
  length: number,
): TableProblem<{ names: ArrayLike<number>; all: Float64Array }> {
  const { codes, values, members } = groupedValues(length);
  const { length: each } = QUARTILES;
  const areRight = onceInFull(
    (all: Float64Array) =>
      all.length === each * GROUPS &&
      members.every(({ keys }, group) =>
        areQuantiles(all.subarray(each * group, each * (group + 1)), QUARTILES, keys),
      ),
  );
  const quartilesOf = (group: number[]) => QUARTILES.map((q) => quantile(group, q) ?? Number.NaN);
  return {
    async ours(sorter) {
      const groups = await sorter.groupBy([codes]);
      return { names: groups.keys[0], all: await sorter.quantiles(values, QUARTILES, { groups }) };
    },
    rivals: {
      d3() {
        const { names, all } = flattened(rollup(values, quartilesOf, (_, row) => codes[row]));
        return { names, all: Float64Array.from(all) };
      },
    },
    isRight: ({ names, all }) => areEqual(names, GROUP_NAMES) && areRight(all),
  };
}

const largestFirst = (a: number, b: number) => b - a;

export function topProblem(
  length: number,
  k: number,
): TableProblem<{ names: ArrayLike<number>; values: ArrayLike<number>; indices: Uint32Array }> {
  const { codes, values, members } = groupedValues(length);
  const winsIn = ({ rows, keys }: (typeof members)[number], winners: Uint32Array) =>
    orderCheck(
      k,
      rows.length,
      (a, b) => (keys[b] as number) - (keys[a] as number),
    )(winners.map((row) => rows.indexOf(row)));
  const areWinners = onceInFull(
    (all: Uint32Array) =>
      all.length === k * GROUPS &&
      members.every((group, at) => winsIn(group, all.subarray(k * at, k * (at + 1)))),
  );
  const [everyRow, heap] = [range(length), heapFor(largestFirst)];
  function topOf(rows: number[]): number[] {
    const valueAt = (at: number) => values[rows[at] as number] as number;
    return heap(rows.length, k, valueAt, largestFirst).map((at) => rows[at] as number);
  }
  return {
    async ours(sorter) {
      const groups = await sorter.groupBy([codes]);
      return { names: groups.keys[0], ...(await sorter.topk(values, k, { groups })) };
    },
    rivals: {
      d3() {
        const { names, all } = flattened(rollup(everyRow, topOf, (row) => codes[row]));
        return {
          names,
          values: all.map((row) => values[row] as number),
          indices: Uint32Array.from(all),
        };
      },
    },
    isRight: (top) =>
      areEqual(top.names, GROUP_NAMES) &&
      areWinners(top.indices) &&
      areGathered(top.values, values, top.indices),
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

interface Counted {
  values: ArrayLike<number>;
  counts: ArrayLike<number>;
  /** The rival does not find these. */
  indices: ArrayLike<number> | null;
}

function countInMap(keys: Int32Array): Counted {
  const counted = new Map<number, number>();
  for (let row = 0; row < keys.length; row++) {
    const key = keys[row] as number;
    counted.set(key, (counted.get(key) ?? 0) + 1);
  }
  const values = new Int32Array([...counted.keys()]).sort();
  const counts = new Uint32Array(values.length);
  for (let at = 0; at < values.length; at++) counts[at] = counted.get(values[at] as number) ?? 0;
  return { values, counts, indices: null };
}

export function uniqueProblem(length: number, distinct: number): TableProblem<Counted> {
  // They rise, and stay under 2^30, so that a `Map` need not box them.
  const values = Int32Array.from(
    { length: Math.min(length, distinct) },
    (_, at) => 2000 * (at + uniform(1, at)),
  );
  const places = shuffled(length).map((number) => number % values.length);
  const keys = new Int32Array(length);
  const [counts, indices] = [new Uint32Array(values.length), new Uint32Array(values.length)];
  for (let row = length - 1; row >= 0; row--) {
    const place = places[row] as number;
    keys[row] = values[place] as number;
    counts[place] = (counts[place] as number) + 1;
    indices[place] = row;
  }
  return {
    ours: (sorter) => sorter.unique(keys),
    rivals: { 'Map and sort': () => countInMap(keys) },
    isRight: (found) =>
      areEqual(found.values, values) &&
      areEqual(found.counts, counts) &&
      (found.indices === null || areEqual(found.indices, indices)),
  };
}

export function searchProblems(length: number): TableProblem<Uint32Array>[] {
  const rows = shuffled(length);
  const keys = new Float64Array(length);
  for (let place = 0; place < length; place++) keys[rows[place] as number] = place;
  return range(SEARCHES).map((search) => {
    const needles = Float64Array.of(length * uniform(1, search), length * uniform(2, search));
    return {
      ours: (sorter) => sorter.searchsorted(keys, needles, { rows }),
      isRight: (places) => areEqual(places, needles.map(Math.ceil)),
    };
  });
}

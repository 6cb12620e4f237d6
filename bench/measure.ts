// What a measurement is. The host and the page both read this.

export const METHOD = {
  /** How long the card is kept busy before the first timing. */
  warmMs: 1000,
  samples: 15,
};

export const PATTERNS = [
  'random',
  'normal',
  'sorted',
  'reversed',
  'equal',
  '16 distinct',
  'timestamps',
  'whole numbers',
  'two outliers',
  'clusters of 40',
  'clusters of 4000',
  '1,000 distinct',
  'far outliers',
  'sorted runs',
  'half NaN',
  '16 bits',
] as const;

export const KEY_BYTES = { bf16: 2, u16: 2, u32: 4, i32: 4, f32: 4, u64: 8, i64: 8, f64: 8 };

/** Radix sort's ways of ranking digits: for NVIDIA, for others with subgroups, and for the rest. */
export const RANKINGS = ['arrival', 'ballots', 'masks'] as const;
export type Ranking = (typeof RANKINGS)[number];

/** A shorter flat sort of 32-bit keys may use another algorithm, and then has no ranking. */
export const SURELY_RADIX = 2 ** 20 + 1;

export type Text =
  | '10,000 texts'
  | 'names'
  | 'sorted names'
  | 'Cyrillic names'
  | 'Japanese names'
  | 'URLs'
  | 'numbered files';

/** What the columns or the objects of a table hold. */
export type Data =
  | Text
  | 'numbers'
  | 'Dates'
  | 'three fields'
  | 'timestamps'
  | 'dictionary'
  | 'with validity and rows'
  | '200 groups'
  | '20 distinct'
  | '500,000 distinct'
  | '2 needles through rows'
  | 'kept columns'
  | 'quotes as objects'
  | 'quotes as typed columns';

export interface Work {
  op:
    | 'sort'
    | 'argsort'
    | 'sortWithIndices'
    | 'sortByKey'
    | 'partition'
    | 'argpartition'
    | 'topk'
    | 'quantiles'
    | 'argsortBy'
    | 'sortBy'
    | 'keep'
    | 'groupBy'
    | 'rank'
    | 'unique'
    | 'searchsorted'
    | 'updateOrder';
  dtype: keyof typeof KEY_BYTES;
  shape: [length: number] | [rows: number, columns: number];
  /** Works down the columns, instead of along the last axis. */
  axis?: 0;
  /** `k` of a top-k, or `kth` of a partition. */
  k?: number;
  sorted?: false;
  /** Only with a pattern that has no higher bit. */
  keyBits?: 16;
  /** `'random'` when absent. */
  pattern?: (typeof PATTERNS)[number];
  ragged?: '0..64' | '0..4096' | 'Zipf';
  /** The share of the keys that a count on the GPU lets take part. */
  share?: number;
  /** Makes our job cull. This share of the keys is in sight. */
  visible?: number;
  /** Leads our job to these kernels, instead of those for this adapter. */
  ranking?: Ranking;
  /** Keeps a sort that was shrunk from being merged, so that it still has a ranking. */
  radix?: true;
  /** The rest are only for calls on typed arrays. */
  logNormal?: true;
  /** Of `argsortBy`, which otherwise has three. */
  columns?: 2;
  /** The call writes into an array of the caller's. */
  out?: true;
  /** Makes this work on a table, which ignores `dtype`. The rest are only for those. */
  data?: Data;
  /** The library that holds the column, as an Arrow vector. */
  arrow?: 'Arrow JS' | 'flechette';
  collated?: true;
  limit?: number;
  /** Each call asks for another page, and not for the first. */
  anySkip?: true;
  /** How many rows have changed since the order was made. */
  changed?: number;
  /** A filter has since left half of the rows. */
  narrowed?: true;
  /** The contender's first call in a new page, whatever its stage. Ours includes the import. */
  first?: true;
}

/** What a page could do without a library. */
export const BASELINES = ['JS radix', 'JS counting', 'JS heap', 'built-in'] as const;
export type Baseline = (typeof BASELINES)[number];

const TABLE_BASELINES = ['comparator', 'heap of objects', 'Map and sort'] as const;
/** Other libraries, timed in turns with our calls on tables. */
const TABLE_PEERS = ['Arquero', 'd3', 'DuckDB-Wasm', 'AG Grid'] as const;

/** Who can do a piece of work, by how it is measured. Stages run in this order. */
export const STAGES = {
  job: [
    'wgsort',
    'no subgroups',
    'another vendor',
    'bitonic',
    'merge',
    'radix',
    'sample',
    'row by row',
    'tagged keys',
    'copy command',
    'copy kernel',
  ],
  resource: ['scratch', 'frames', 'repeated calls'],
  call: ['gpu', 'round trip', 'auto', 'cpu', 'sync', ...BASELINES],
  table: ['table on cpu', 'bare typed array', 'whole sort', ...TABLE_BASELINES, ...TABLE_PEERS],
  click: [
    'first click',
    'click on gpu',
    'readback',
    'click on cpu',
    'heap of rows',
    'argsort of f64',
  ],
  task: ['tasks on cpu', 'tasks on gpu', 'tasks of a first call'],
  package: ['first result', 'gzipped', 'gzipped sync'],
  browserPeer: ['PlayCanvas portable', 'PlayCanvas OneSweep', 'jax-js'],
  newBrowser: ['first prepare'],
  nativePeer: ['torch', 'CUB', 'lampshade'],
} as const;

export type Stage = keyof typeof STAGES;
export type Contender<S extends Stage = Stage> = (typeof STAGES)[S][number];

export interface Measure<S extends Stage = Stage> extends Work {
  by: Contender<S>;
}

export interface Result {
  measure?: Measure;
  /** Milliseconds, unless the row says otherwise. Only there when the output was checked and right. */
  value?: number;
  /** Further figures of the same run. */
  also?: Record<string, number>;
  /** A CUDA peer's time when launched call by call, which `value` may beat by replaying a graph. */
  launched?: number;
  error?: string;
  /** Why this could not be tried here. */
  absent?: string;
  version?: string;
  timedAt?: number;
  clockMHz?: number;
  /** The date of the earlier run that this was taken from. */
  savedOn?: string;
}

export function isIn<S extends Stage>(stage: S, measure: Measure): measure is Measure<S> {
  return STAGES[stage].some((contender) => contender === measure.by);
}

export function isPeer(measure: Measure): boolean {
  const peers: Contender[] = [...STAGES.browserPeer, ...STAGES.nativePeer, ...TABLE_PEERS];
  return peers.includes(measure.by);
}

/** Another way to get the same result, and not just a yardstick. */
export function isRival(measure: Measure): boolean {
  const baselines: Contender[] = [...BASELINES, ...TABLE_BASELINES, 'heap of rows'];
  return isPeer(measure) || baselines.includes(measure.by);
}

export function isBaseline(by: Contender): by is Baseline {
  return BASELINES.some((baseline) => baseline === by);
}

export function lengthOf({ shape: [rows, columns = 1] }: Work): number {
  return rows * columns;
}

/** Calls between two timestamps: enough that the timestamps themselves cost next to nothing. */
export function callsPerSample(work: Work): number {
  return lengthOf(work) > 2 ** 21 ? 4 : 16;
}

export function describeSize(size: number): string {
  const power = Math.log2(size);
  return Number.isInteger(power) && power >= 20 ? `2^${power}` : size.toLocaleString('en');
}

/** Matrices are normally distributed as a rule, so their labels do not say so. */
const isPatternImplied = ({ pattern, shape }: Work) => pattern === 'normal' && shape.length === 2;

export function describe(work: Work): string {
  const { op, dtype, shape, axis, k, sorted, pattern, ragged, share, logNormal, columns, out } =
    work;
  const sizes = shape.map(describeSize);
  return [
    op,
    work.arrow,
    work.data ? `${work.data},` : op !== 'argsortBy' && dtype,
    shape.length === 1 ? sizes[0] : sizes.join('x').replaceAll(',', ''),
    axis === 0 && 'axis 0',
    k !== undefined && `k=${k}`,
    sorted === false && 'unsorted',
    !isPatternImplied(work) && pattern,
    work.keyBits && 'with keyBits',
    ragged && `rows ${ragged}`,
    share && `count ${100 * share}%`,
    work.visible && `culling, ${100 * work.visible}% visible`,
    work.radix && 'radix',
    work.ranking && `by ${work.ranking}`,
    logNormal && 'log-normal',
    columns && `${columns} columns`,
    out && 'with out',
    work.collated && 'collated',
    work.limit && `limit ${work.limit}`,
    work.anySkip && 'any skip',
    work.changed && `with ${describeSize(work.changed)} changed`,
    work.narrowed && 'narrowed to half',
    work.first && 'first call',
  ]
    .filter(Boolean)
    .join(' ');
}

export function keyOf(measure: Measure): string {
  return `${measure.by}: ${describe(measure)}${isPatternImplied(measure) ? ' normal' : ''}`;
}

/** The same kind of work, small enough for a software adapter. */
export function shrink<W extends Work>(work: W): W {
  const [rows, columns] = work.shape;
  const shape =
    columns === undefined ? [Math.min(rows, 9001)] : [Math.min(rows, 6), Math.min(columns, 640)];
  const radix = work.ranking && rows >= SURELY_RADIX ? true : undefined;
  // The same share, since `updateOrder` sorts afresh when too many rows change.
  const changed = work.changed && Math.ceil((work.changed / rows) * (shape[0] ?? rows));
  return { ...work, shape, radix, changed, k: work.k && Math.min(work.k, 40) };
}

/** From each sample's longest task. A collection strikes some samples, but a slow step strikes all. */
export function longestTask(samples: number[]): Result {
  return { value: Math.max(...samples), also: { 'without GC': Math.min(...samples) } };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

// What a case of the wide sweep is, and what comes of it. The host and the runner both read this.

export const SIZES = [20, 1000, 100_000, 1_000_000];
/** From here on a call is long enough to yield, and its fixed cost no longer shows. */
export const LONG = 100_000;

/** Ours, by the names that the rest of the benchmark gives to `wgsort/sync` and `wgsort`. */
export const ENTRIES = ['sync', 'cpu'] as const;
export type Entry = (typeof ENTRIES)[number];

/** What the targets need to know of an input. */
export interface Traits {
  /** In order or in reverse. */
  ordered?: true;
  /** The input that has the same numbers as Int16. */
  asInt16?: string;
  /** The input that has the same values in a tenth of the chunks. */
  fewerChunks?: string;
}

export interface Case extends Traits {
  input: string;
  call: string;
  rows: number;
  /** Measures this alone, and no times. */
  only?: 'tasks' | 'memory';
}

/** Times are in milliseconds, and only there when every output was right. */
export interface Outcome extends Case {
  times?: Partial<Record<Entry | 'plain JS' | 'lodash', number>>;
  longestTask?: number;
  wasmBytes?: number;
  error?: string;
}

export interface Sweep {
  seed: number;
  /** How many cases there are, of which `outcomes` may be a part. */
  cases: number;
  outcomes: Outcome[];
}

export const labelOf = ({ input, call, rows }: Case) =>
  `${call}: ${input}, ${rows.toLocaleString('en')}`;

/** Inputs that are compared with each other share their values, and are sampled together. */
export const familyOf = ({ input, asInt16, fewerChunks }: Case) => asInt16 ?? fewerChunks ?? input;

/** The seed for whatever is called `name`, so that a case is the same in any company. */
export const seedFor = (seed: number, name: string) =>
  [...name].reduce((sum, letter) => (Math.imul(sum, 31) + letter.charCodeAt(0)) | 0, seed);

/** One call at one size. */
export interface Outcome {
  call: string;
  size: number;
  /** `cpu`: the result is right, but the GPU had no part in it. */
  verdict: 'same' | 'cpu' | 'differs' | 'failed';
  /** Of the call that asked for the GPU, with any compiles. */
  ms: number;
  detail: string;
}

export interface Compile {
  kernel: string;
  start: number;
  end: number;
  /** How a radix kernel ranks its keys: arrival, ballots or masks. */
  ranking: string | undefined;
  failed: boolean;
}

export interface Findings {
  sizes: number[];
  calls: string[];
  /** Lines about the adapter, once there is one. */
  adapter: string[];
  compiles: Compile[];
  outcomes: Outcome[];
  /** Why the check ended before its last call. */
  interruption?: string;
}

/** What the worker posts: news for the page's copy of the findings. */
export type News =
  { adapter: string[] } | { compile: Compile } | { outcome: Outcome } | { interruption: string };

/** The call that is running, or undefined after the last. Each size runs every call in turn. */
export function nextCall({ sizes, calls, outcomes }: Findings) {
  const size = sizes.at(Math.floor(outcomes.length / calls.length));
  return size === undefined ? undefined : { call: calls[outcomes.length % calls.length], size };
}

export const isProblem = ({ verdict }: Outcome) => verdict === 'differs' || verdict === 'failed';

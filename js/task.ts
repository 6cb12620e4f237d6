// Work in JavaScript that can pause, and can call the engine. It is written once: `wgsort/sync` runs
// it straight through, and the other entries give the event loop its turns.

export interface EngineCall {
  name: string;
  args: unknown[];
  /** A call on the way, which runs on the CPU and which `stats` does not count. */
  isHelper: boolean;
}

/** Yields nothing where it could pause, and is given the result of each call that it yields. */
export type Task<T = void> = Generator<EngineCall | undefined, T, unknown>;

/** The elements of typed arrays that are handled between two pauses. */
export const MANY = 1 << 15;
/** The same where each may run the caller's code, or miss the cache several times. */
export const FEW = 1 << 9;

/** Gives `work` all of `0..length`. Hot loops go there, because a generator's own compile badly. */
export function* inStints(
  length: number,
  work: (from: number, to: number) => void,
  stint = MANY,
): Task {
  for (let from = 0; from < length; from += stint) {
    work(from, Math.min(length, from + stint));
    // Also after the last, since the caller may have very many short pieces.
    yield;
  }
}

/** The call that the caller's backend is for. */
export function* engine<T>(name: string, ...args: unknown[]): Task<T> {
  return (yield { name, args, isHelper: false }) as T;
}

export function* helper<T = Uint32Array>(name: string, ...args: unknown[]): Task<T> {
  return (yield { name, args, isHelper: true }) as T;
}

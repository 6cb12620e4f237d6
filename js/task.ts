// Work in JavaScript that can pause. It is written once: `wgsort/sync` runs it straight through, and the
// other entries give the event loop its turns.

/** Yields nothing where it could pause, or a promise, whose value it is then given. */
export type Task<T = void> = Generator<Promise<unknown> | undefined, T, unknown>;

type Work = (from: number, to: number) => void;

export const BATCH = 1 << 15;

/** Gives `work` all of `0..length`. Hot loops go there, because a generator's own compile badly. */
export function* inBatches(length: number, work: Work, size = BATCH): Task {
  for (let from = 0; from < length; from += size) {
    work(from, Math.min(length, from + size));
    // Also after the last, since the caller may have very many short pieces.
    yield;
  }
}

/** The same where an item may take any time, as the caller's own code may. Batches follow the clock. */
export function* inTimedBatches(length: number, work: Work): Task {
  for (let [from, size] = [0, 8]; from < length; yield) {
    const [start, to] = [Date.now(), Math.min(length, from + size)];
    work(from, to);
    from = to;
    size = Date.now() - start > 1 ? Math.ceil(size / 2) : Math.min(4 * size, 4096);
  }
}

export function finish<T>(task: Task<T>): T {
  for (;;) {
    const next = task.next();
    if (next.done) return next.value;
  }
}

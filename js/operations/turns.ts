// Runs a call's work in the entries that return promises, and gives the event loop its turns.

import type * as Bound from '../../pkg/wgsort.js';
import type { Task } from '../task.js';
import { bindings, loadUnlessAborted } from '../wasm.js';
import type { Work } from './index.js';

/** As in `src/gpu/turns.rs`. */
const SLICE_MS = 6;
/** A call gets this much even if its slice is over, so that a short one never yields. */
const LEAST_MS = 0.25;

/** Takes the calls on the way, so that the caller's sorter counts one call. */
let helpers: Bound.Sorter | undefined;

export async function runInTurns({ options, task, deliver }: Work, sorter: () => Bound.Sorter) {
  const signal = options.signal as AbortSignal | undefined;
  // The slice starts now, so that calls that are made together share it.
  const madeAt = performance.now();
  await loadUnlessAborted([options]);
  let sliceStart = Math.max(madeAt, performance.now() - SLICE_MS + LEAST_MS);

  async function run(task: Task<unknown>, check: () => void): Promise<unknown> {
    check();
    for (let next = task.next(); ; ) {
      if (next.done) return next.value;
      let reply: unknown;
      if (next.value) {
        const { name, args, isHelper } = next.value;
        if (isHelper) args.push({ ...(args.pop() as object), backend: 'cpu', signal });
        helpers ??= bindings.Sorter.shared();
        reply = await (isHelper ? helpers : sorter()).call(
          name,
          args[0],
          args[1],
          args[2],
          sliceStart,
        );
        check();
      }
      if (performance.now() - sliceStart >= SLICE_MS) {
        await bindings.nextTurn();
        sliceStart = performance.now();
        check();
      }
      next = task.next(reply);
    }
  }

  const check = () => {
    if (signal?.aborted) throw signal.reason;
    sorter().check();
  };
  const result = await run(task, check);
  if (!deliver) return result;
  check();
  return run(deliver(result), () => {});
}

// Runs a call on columns in the entries that return promises, and gives the event loop its turns.

import type * as Bound from '../../pkg/wgsort.js';
import { gather, gatherItems, isTyped, positions } from '../columns/arrays.js';
import type { Reader } from '../columns/reader.js';
import { MOST_SHARING, ROW_BYTES } from '../instances.js';
import { unlessAborted } from '../signals.js';
import { finish, type Task } from '../task.js';
import { bindings, loadUnlessAborted, whileSound } from '../wasm.js';
import type { Call } from './call.js';
import { operationOf, run, SMALL } from './index.js';
import { writerTo } from './out.js';

/** As in `src/gpu/turns.rs`. */
const SLICE_MS = 6;

/** Lets a small column give its elements as they are now, after the GPU has answered. */
function freeze(reader: Reader): void {
  if (reader.length > SMALL) return;
  if (reader.prepare) finish(reader.prepare(undefined));
  const all = finish(reader.elements(finish(positions(reader.length))));
  reader.elements = (rows) => (isTyped(all) ? gather(all, rows) : gatherItems(all, rows));
}

export async function runInTurns(call: Call, sorterOf: () => Bound.Sorter): Promise<unknown> {
  const { name, options, readers } = call;
  const { fields, isUncounted, discard } = operationOf(name);
  // The time slice starts now, so that calls that are made together share it.
  let sliceStart = performance.now();
  const loading = loadUnlessAborted(options.signal);
  if (loading) await loading;
  const isSmall = call.size <= SMALL;
  if (!isSmall || (options.out ?? options.signal ?? options.backend) !== undefined) call.check();
  const write = options.out === undefined ? undefined : writerTo(options.out, fields);

  const [sorter, signal] = [sorterOf(), options.signal as AbortSignal | undefined];
  const checkWanted = () => {
    if (signal?.aborted) throw signal.reason;
    sorter.check();
  };
  async function drive(task: Task<unknown>, isWriting = false): Promise<unknown> {
    try {
      for (let [reply, mayStop] = [undefined as unknown, true]; ; mayStop = !isWriting) {
        if (!isSmall && performance.now() - sliceStart >= SLICE_MS) {
          await bindings.nextTurn();
          sliceStart = performance.now();
          if (mayStop) checkWanted();
        }
        const next = task.next(reply);
        if (next.done) return next.value;
        reply = next.value && (await next.value);
      }
    } finally {
      task.return(undefined);
    }
  }

  checkWanted();
  let mustCount = !isUncounted;
  call.mayShortcut = options.backend ? options.backend !== 'gpu' : !sorter.forcesGpu();
  if (!isSmall || !call.mayShortcut) {
    call.link = {
      *run(origin, name, args) {
        mustCount = false;
        return yield sorter.callFor(origin, name, args, signal, sliceStart);
      },
      warm: (name, args) => sorter.warm(name, args),
      register({ kept }) {
        if (kept?.sorters.add(sorter)) sorter.register(kept.id);
      },
    };
    readers.forEach(call.link.register);
    call.check();
    if (isSmall) call.sources.forEach(freeze);
  }

  const ticket = call.size > MOST_SHARING ? new bindings.Ticket(ROW_BYTES * call.size) : undefined;
  let result: unknown;
  try {
    // Calls that are made together all get here before any of them works.
    if (!isSmall) await (ticket && unlessAborted(signal, () => ticket.ready()));
    result = await whileSound(() => drive(run(call)));
  } finally {
    ticket?.free();
  }
  try {
    checkWanted();
  } catch (error) {
    discard?.(result);
    throw error;
  }
  if (mustCount) sorter.countCpuCall();
  // Once it has begun to write, nothing may stop it.
  return write ? drive(write(result), true) : result;
}

// Instances of the module for work on the CPU. WebAssembly's memory cannot shrink, so the way to
// give it back is to drop its instance.

import { gatherInto } from './columns/arrays.js';
import { bug, fromTrap, SortError, type SortErrorCode } from './errors.js';
import type { TypedArray } from './options.js';
import { watch } from './signals.js';
import type { Task } from './task.js';

/** The operands of a call, and then its options. */
export type Arguments = unknown[];

/** Those of `src/web/work.rs`. */
export interface Bindings {
  initSync(source: { module: WebAssembly.Module }): { memory: WebAssembly.Memory };
  start(hooks: Hooks): void;
  begin(
    id: number,
    name: string,
    first: unknown,
    second: unknown,
    third: unknown,
    fresh?: boolean,
  ): number;
  beginOnColumns(id: number, name: string, args: Arguments, link?: unknown): void;
  check(name: string, args: Arguments): void;
  resume(id: number, reply: unknown): unknown;
  abandon(id: number): void;
}

/** A call that has begun in some instance. */
export interface Work {
  /** Does a batch. Returns the result after the last, and before that any task that the call asks for. */
  resume(reply?: unknown): unknown;
  /** Comes last, however the work went. */
  end(): void;
}

/** The way from a call on columns to its sorter. */
export interface Link {
  /** Runs the plain call that `origin` has come to, on the side that the sorter picks. */
  run(origin: Work, name: string, args: Arguments): Task<unknown>;
  /** Whether it would run on the GPU. If it could pay there, it is made ready. */
  warm(name: string, args: Arguments): boolean;
}

/** An instance's bindings, and whether they can still be trusted. */
export interface Instance {
  bindings: Bindings;
  memory?: WebAssembly.Memory;
  failure?: SortError;
  calls: number;
  /** When a call last used a fair share of its memory. */
  neededAt: number;
  /** Drops it, while it is idle. */
  timer?: ReturnType<typeof setTimeout>;
}

export type Hooks = ReturnType<typeof hooksOf>;

const IDLE_MS = 5000;
/** One instance that holds no more than this is not worth a timer. */
const KEPT_BYTES = 8 << 20;

let pool: Instance[] = [];
let lastId = 0;
let source: { create(): [Bindings, WebAssembly.Module]; otherwise(cause: unknown): Instance };

/** Says how an instance is made, and what to do where the host refuses one. */
export function setSource(given: typeof source): void {
  source = given;
}

/** What the module needs of JavaScript. `onPanic` hears of a failure before it is thrown. */
export function hooksOf(onPanic: (error: SortError) => void) {
  return {
    error: (code: SortErrorCode, message: string) => new SortError(code, message),
    panic(message: string): never {
      const error = bug(message);
      onPanic(error);
      throw error;
    },
    watch,
    gather: gatherInto,
    /** Passes for a typed array like `like`, which a growing memory does not detach. */
    view: (
      memory: WebAssembly.Memory,
      like: TypedArray,
      byteOffset: number,
      byteLength: number,
    ) => ({
      '#like': like,
      byteOffset,
      byteLength,
      keys() {},
      get buffer() {
        return memory.buffer;
      },
    }),
    begin: beginPlain,
  };
}

/** A large call has an instance to itself, while small ones share any. */
function take(isLarge: boolean): Instance {
  const known = pool.find(({ calls }) => calls === 0) ?? (isLarge ? undefined : pool[0]);
  if (known?.timer) clearTimeout(known.timer);
  if (known) return known;
  try {
    const [bindings, module] = source.create();
    const { memory } = bindings.initSync({ module });
    const instance: Instance = { bindings, memory, calls: 0, neededAt: Date.now() };
    bindings.start(hooksOf((failure) => Object.assign(instance, { failure })));
    pool.push(instance);
    return instance;
  } catch (cause) {
    return source.otherwise(cause);
  }
}

function release(instance: Instance, usedBytes: number): void {
  const drop = () => {
    pool = pool.filter((other) => other !== instance);
  };
  const heldBytes = instance.memory?.buffer.byteLength ?? 0;
  // Small calls must not keep the memory of a large one alive.
  if (heldBytes > KEPT_BYTES && 16 * usedBytes >= heldBytes) instance.neededAt = Date.now();
  if (instance.failure) drop();
  if (--instance.calls > 0 || (pool.length <= 1 && heldBytes <= KEPT_BYTES)) return;
  const timer = setTimeout(drop, Math.max(0, instance.neededAt + IDLE_MS - Date.now()));
  instance.timer = timer;
  // Node and Deno would otherwise wait for it before they exit.
  (timer as { unref?(): void }).unref?.();
  (globalThis as { Deno?: { unrefTimer(timer: unknown): void } }).Deno?.unrefTimer(timer);
}

/** Calls in flight keep their instances until they end. */
export function trimInstances(): void {
  for (const { timer } of pool.splice(0)) clearTimeout(timer);
}

function guarded<T>(instance: Instance, call: (bindings: Bindings) => T): T {
  try {
    if (instance.failure) throw instance.failure;
    return call(instance.bindings);
  } catch (thrown) {
    instance.failure ??= fromTrap(thrown);
    throw instance.failure ?? thrown;
  }
}

/** `start` begins the call with this number, and returns about how much memory it will use. */
function begin(isLarge: boolean, start: (bindings: Bindings, id: number) => number): Work {
  const instance = take(isLarge);
  lastId = (lastId + 1) % 2 ** 30;
  const id = lastId;
  let bytes = 0;
  let isDone = false;
  const work = {
    resume: (reply?: unknown) => guarded(instance, (bindings) => bindings.resume(id, reply)),
    end() {
      if (isDone) return;
      isDone = true;
      if (!instance.failure) instance.bindings.abandon(id);
      release(instance, bytes);
    },
  };
  instance.calls++;
  try {
    bytes = guarded(instance, (bindings) => start(bindings, id));
  } catch (error) {
    work.end();
    throw error;
  }
  return work;
}

/** Begins a call on typed arrays. One that the sorter hands over says whether its `out` is fresh. */
export function beginPlain(
  name: string,
  [first, second, third]: Arguments,
  isFresh?: boolean,
): Work {
  const isLarge = isFresh !== undefined;
  return begin(isLarge, (bindings, id) => bindings.begin(id, name, first, second, third, isFresh));
}

export function checkSync(name: string, args: Arguments): void {
  const check = (bindings: Bindings) => bindings.check(name, args) ?? 0;
  begin(false, check).end();
}

/** A call on more rows than this is large. */
export const MOST_SHARING = 1 << 15;
/** About the memory that a call on columns takes for each row. */
export const ROW_BYTES = 24;

/** What an operation finds in columns that are readers. Without a link, all is done on the CPU. */
export function* runOnColumns(
  name: string,
  args: Arguments,
  rows: number,
  link?: Link,
): Task<TypedArray[]> {
  const toSorter = link && {
    run: (name: string, args: Arguments) => link.run(work, name, args),
    warm: link.warm,
  };
  // A call with no link may be part of another, whose instance it can share.
  const work: Work = begin(!!link && rows > MOST_SHARING, (bindings, id) => {
    bindings.beginOnColumns(id, name, args, toSorter);
    return 2 * ROW_BYTES * rows;
  });
  try {
    for (let reply: unknown; ; ) {
      const next = work.resume(reply) as TypedArray[] | Task<unknown> | undefined;
      if (Array.isArray(next)) return next;
      reply = next ? yield* next : yield;
    }
  } finally {
    work.end();
  }
}

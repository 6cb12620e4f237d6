// Loads the instance in which sorters and jobs live.

import bind from '../pkg/bind.js';
import { classOf, copyFields, type Fields } from './arguments.js';
import { fromTrap, noWasm, SortError } from './errors.js';
import { hooksOf, type Instance, setSource } from './instances.js';
import { unlessAborted } from './signals.js';

export type Wasm = BufferSource | WebAssembly.Module;
type Source = () => Wasm | Promise<Wasm>;

let defaultSource: Source | undefined;
let loading: Promise<void> | undefined;
let text: object = globalThis;
let main: Instance | undefined;
/** What rejects each call that waits for that instance. */
const waiting = /* @__PURE__ */ new Set<(error: unknown) => void>();

/** @internal */
export let bindings: ReturnType<typeof bind>;

/** Replaces the `TextDecoder` and `TextEncoder` that the bindings use. */
export function setText(classes: object): void {
  text = classes;
}

/** Says where the module comes from when a call finds it not loaded. */
export function setDefaultSource(source: Source): void {
  defaultSource = source;
}

/** Loads the module once. After a failure the next attempt starts afresh. */
export function load(source = defaultSource): Promise<void> {
  if (!loading && source) {
    loading = loadFrom(source).catch((cause: unknown) => {
      loading = undefined;
      throw noWasm(cause);
    });
  }
  const message = 'wgsort/slim has no WebAssembly yet: call init() with wgsort/wgsort.wasm first';
  return loading ?? Promise.reject(new SortError('no-wasm', message));
}

/** Its tasks will never end now, so their calls are told why. */
function fail(error: unknown): void {
  const instance = main as Instance;
  instance.failure ??= fromTrap(error) ?? (error as SortError);
  for (const reject of waiting) reject(instance.failure);
}

async function loadFrom(source: Source): Promise<void> {
  const wasm = await source();
  const isCompiled = classOf(wasm) === 'WebAssembly.Module';
  const module = isCompiled ? wasm : await WebAssembly.compile(wasm as BufferSource);
  // The host's own would let a failure escape, and the fake timers of test runners hold it back.
  const queueMicrotask = (task: () => void) => void Promise.resolve().then(task).catch(fail);
  bindings = bind(text, queueMicrotask);
  await bindings.default({ module_or_path: module });
  bindings.start(hooksOf(fail));
  const instance = { bindings, calls: 0, neededAt: 0 };
  setSource({ create: () => [bind(text), module], otherwise: () => instance });
  main = instance;
}

/** Waits for the module, unless `signal` aborts first. Returns nothing if it is there. */
export const loadUnlessAborted = (signal: unknown): Promise<void> | undefined =>
  main ? undefined : unlessAborted(signal, load);

/** Calls into the loaded module. It rejects and never throws. */
export function whileSound<T>(call: () => T | Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    if (main?.failure) throw main.failure;
    const outcome = Promise.resolve(call());
    const forget = () => waiting.delete(reject);
    waiting.add(reject);
    outcome.then(resolve, reject).then(forget);
  });
}

/** The same, loading the module first if need be. The options are among `args`. */
export async function whenLoaded<T>(
  args: unknown[],
  call: (args: unknown[]) => T | Promise<T>,
): Promise<T> {
  if (main) return whileSound(() => call(args));
  // Options are read at the time of the call, so that a caller may reuse the object at once.
  const copies = args.map((arg) => (Array.isArray(arg) ? arg.map(copyFields) : copyFields(arg)));
  await loadUnlessAborted(copies.map((arg) => (arg as Fields | undefined)?.signal).find(Boolean));
  return whileSound(() => call(copies));
}

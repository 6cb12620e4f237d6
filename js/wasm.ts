import bind from '../pkg/bind.js';
import { classOf, copyFields } from './arguments.js';
import { noWasm, SortError } from './errors.js';
import { Instances } from './instances.js';

export type Wasm = BufferSource | WebAssembly.Module;
type Source = () => Wasm | Promise<Wasm>;

let defaultSource: Source | undefined;
let loading: Promise<void> | undefined;
let text: object = globalThis;
let instances: Instances | undefined;

/** @internal The instance in which sorters and jobs live. */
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

async function loadFrom(source: Source): Promise<void> {
  const wasm = await source();
  const isCompiled = classOf(wasm) === 'WebAssembly.Module';
  const module = isCompiled ? wasm : await WebAssembly.compile(wasm as BufferSource);
  bindings = bind(text);
  await bindings.default({ module_or_path: module });
  bindings.start(SortError);
  instances = new Instances(module, () => bind(text));
  bindings.setInstances(instances);
}

/** Gives back the memory of large calls on the CPU, which all sorters share. */
export function trimInstances(): void {
  instances?.trim();
}

/** Waits for the module, unless the options among `args` have a signal that aborts first. */
export async function loadUnlessAborted(args: unknown[]): Promise<void> {
  if (instances) return;
  const signals = args.map((arg) => (arg as { signal?: AbortSignal } | undefined)?.signal);
  const signal = signals.find((it) => typeof it?.addEventListener === 'function');
  if (signal?.aborted) throw signal.reason;
  let stop = () => {};
  await new Promise<void>((resolve, reject) => {
    stop = () => reject(signal?.reason);
    signal?.addEventListener('abort', stop);
    load().then(resolve, reject);
  }).finally(() => signal?.removeEventListener('abort', stop));
}

/** Calls into the module, loading it first if need be. It rejects and never throws. */
export async function whenLoaded<T>(
  args: unknown[],
  call: (args: unknown[]) => T | Promise<T>,
): Promise<T> {
  if (instances) return call(args);
  // Options are read at the time of the call, so that a caller may reuse the object at once.
  const copies = args.map((arg) => (Array.isArray(arg) ? arg.map(copyFields) : copyFields(arg)));
  await loadUnlessAborted(copies);
  return call(copies);
}

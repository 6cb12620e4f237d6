import instantiate, { type InitInput, start } from '../pkg/wgsort.js';
import { SortError } from './errors.js';

type Source = () => InitInput | Promise<InitInput>;

let defaultSource: Source | undefined;
let loading: Promise<void> | undefined;
let loaded = false;

/** Says where the module comes from when a call finds it not loaded. */
export function setDefaultSource(source: Source): void {
  defaultSource = source;
}

/** Loads the module once. After a failure the next attempt starts afresh. */
export function load(source = defaultSource): Promise<void> {
  if (!loading && source) {
    loading = loadFrom(source).catch((cause: unknown) => {
      loading = undefined;
      throw new SortError(
        'no-wasm',
        `could not load wgsort's WebAssembly (${cause}). ` +
          "If the page has a Content-Security-Policy, its script-src must allow 'wasm-unsafe-eval'",
        { cause },
      );
    });
  }
  const message = 'wgsort/slim has no WebAssembly yet: call init() with wgsort/wgsort.wasm first';
  return loading ?? Promise.reject(new SortError('no-wasm', message));
}

async function loadFrom(source: Source): Promise<void> {
  await instantiate({ module_or_path: await source() });
  start(SortError);
  loaded = true;
}

/** Calls into the module, loading it first if need be. It rejects and never throws. */
export async function whenLoaded<T>(
  args: unknown[],
  call: (args: unknown[]) => T | Promise<T>,
): Promise<T> {
  if (loaded) return call(args);
  // Options are read at the time of the call, so that a caller may reuse the object at once.
  const copies = args.map((arg) => (arg?.constructor === Object ? { ...arg } : arg));
  await load();
  return call(copies);
}

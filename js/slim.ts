import { load } from './wasm.js';

export * from './api.js';

/**
 * Loads `wgsort/wgsort.wasm`. Calls made meanwhile wait for it, and once it has succeeded further
 * calls to `init` do nothing.
 *
 * @param source The file's URL, its `Response`, its bytes or its compiled `WebAssembly.Module`.
 */
export async function init(source: string | object): Promise<void> {
  if (!source || (typeof source !== 'string' && typeof source !== 'object')) {
    throw new TypeError(
      `source is ${String(source)}, but must be the URL, bytes or module of wgsort/wgsort.wasm`,
    );
  }
  await load(() => source);
}

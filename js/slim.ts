import { classOf, load } from './wasm.js';

export * from './api.js';

const SOURCE_CLASS = /^(String|URL|Request|Response|Promise|ArrayBuffer|WebAssembly.Module)$/;

/**
 * Loads `wgsort/wgsort.wasm`. Calls made meanwhile wait for it, and once it has succeeded further
 * calls to `init` do nothing.
 *
 * @param source The file's URL, its `Response`, its bytes or its compiled `WebAssembly.Module`.
 */
export async function init(source: string | object): Promise<void> {
  const kind = classOf(source);
  if (!source || !(SOURCE_CLASS.test(kind) || ArrayBuffer.isView(source))) {
    const shown = Object(source) === source ? `of class ${kind}` : String(source);
    throw new TypeError(
      `source is ${shown}, but must be the URL, bytes or module of wgsort/wgsort.wasm`,
    );
  }
  await load(() => source);
}

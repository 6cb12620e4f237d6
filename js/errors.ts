/**
 * Why a call with valid arguments failed.
 *
 * - `'no-wasm'`: the WebAssembly module is not loaded, or the page's security policy blocks it.
 * - `'no-gpu'`: the call needs a GPU and there is none.
 * - `'too-large'`: the data exceeds this device's limits.
 * - `'out-of-memory'`: an allocation failed, on the GPU or the CPU.
 * - `'device-lost'`: the device was lost.
 * - `'gpu-fault'`: the device rejected the work or failed its self-check.
 * - `'destroyed'`: the sorter or the job was destroyed.
 */
export type SortErrorCode =
  'no-wasm' | 'no-gpu' | 'too-large' | 'out-of-memory' | 'device-lost' | 'gpu-fault' | 'destroyed';

/** A failure that is not the fault of the arguments. Those get a `TypeError` or a `RangeError`. */
export class SortError extends Error {
  override readonly name = 'SortError';
  readonly code: SortErrorCode;

  constructor(code: SortErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** @internal */
export function noWasm(cause: unknown): SortError {
  // A policy and a damaged file give the same class of error, so only the text tells.
  const hint = /CSP|security.policy|unsafe-eval|embedder/i.test(`${cause}`)
    ? ". The page's Content-Security-Policy must allow 'wasm-unsafe-eval' in script-src"
    : '';
  return new SortError('no-wasm', `could not load wgsort's WebAssembly (${cause})${hint}`, {
    cause,
  });
}

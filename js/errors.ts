/**
 * Why a call with valid arguments failed.
 *
 * - `'no-wasm'`: the WebAssembly module is not loaded, or the page's security policy blocks it.
 * - `'no-gpu'`: the call needs a GPU and there is none.
 * - `'too-large'`: the data exceeds this device's limits.
 * - `'out-of-memory'`: an allocation failed, on the GPU or the CPU.
 * - `'device-lost'`: the device was lost.
 * - `'gpu-fault'`: the device rejected the work or failed its self-check.
 * - `'destroyed'`: the sorter, the job or the kept column was destroyed.
 * - `'internal'`: a bug in wgsort.
 */
export type SortErrorCode =
  | 'no-wasm'
  | 'no-gpu'
  | 'too-large'
  | 'out-of-memory'
  | 'device-lost'
  | 'gpu-fault'
  | 'destroyed'
  | 'internal';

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
  const isPolicy = /CSP|security.policy|unsafe-eval|embedder/i.test(`${cause}`);
  const hint = isPolicy
    ? ". A page's Content-Security-Policy must allow 'wasm-unsafe-eval' in script-src. Where bytes " +
      'may not be compiled at all, as on Cloudflare Workers, use wgsort/slim and import its module'
    : '';
  return new SortError('no-wasm', `could not load wgsort's WebAssembly (${cause})${hint}`, {
    cause,
  });
}

/** @internal */
export function bug(message: string, cause?: unknown): SortError {
  return new SortError('internal', `this is a bug in wgsort, so please report it: ${message}`, {
    cause,
  });
}

/** @internal What to throw in place of something that came out of the module, if that was a trap. */
export function fromTrap(cause: unknown): SortError | undefined {
  if (!(cause instanceof WebAssembly.RuntimeError)) return undefined;
  // A panic has its own error. All that stops Rust without a word is an allocation that fails.
  if (!/unreachable/i.test(cause.message)) return bug(cause.message, cause);
  return new SortError('out-of-memory', 'could not allocate the memory for this call', { cause });
}

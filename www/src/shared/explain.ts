import { messageOf } from './dom.ts';

/** How Chrome, Firefox and Safari word a request or an import that the network failed. */
const NETWORK =
  /Failed to fetch|NetworkError|network error|Load failed|dynamically imported module|Importing a module script failed/;

export const DOWNLOAD_FAILED = 'Part of this page did not download. Check your connection.';
export const GPU_LOST = 'The browser lost its connection to the GPU.';

const BY_SORT_ERROR_CODE = new Map<unknown, string>([
  ['no-wasm', 'This browser would not run the WebAssembly that wgsort needs.'],
  ['no-gpu', 'The GPU is not available.'],
  ['too-large', 'That is more data than this GPU can take at once.'],
  ['out-of-memory', 'This device ran out of memory. A smaller size may fit.'],
  ['device-lost', GPU_LOST],
  ['gpu-fault', 'The GPU refused the work, or gave a wrong answer.'],
]);

/** A failure in words for a visitor. The demo's own plain `Error`s are written that way already. */
export function explain(error: unknown): string {
  const message = messageOf(error);
  if (NETWORK.test(message)) return DOWNLOAD_FAILED;
  if (!(error instanceof Error) || error.name === 'Error') return message;
  const known = 'code' in error ? BY_SORT_ERROR_CODE.get(error.code) : undefined;
  return `${known ?? 'Something went wrong.'} (${message})`;
}

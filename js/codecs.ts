// Inflating and text in plain JavaScript, which work synchronously and in jsdom.

import { gunzipSync, strFromU8, strToU8 } from 'fflate';
import { gzipped } from './embedded.js';

declare const WASM_BYTES: number;

export function inflate(): BufferSource {
  // Without `out`, webpack 5.114's minifier turns this call into a syntax error.
  return gunzipSync(gzipped(), { out: new Uint8Array(WASM_BYTES) }) as BufferSource;
}

/** As much of these two globals as the bindings use. */
export const text = {
  TextDecoder: class {
    decode = (bytes = new Uint8Array()): string => strFromU8(bytes);
  },
  TextEncoder: class {
    encode = (text: string): Uint8Array => strToU8(text);
  },
};

// Inflating and text in plain JavaScript, which work synchronously and in jsdom.

import { gunzipSync, strFromU8, strToU8 } from 'fflate';

export function inflate(gzipped: Uint8Array, out: Uint8Array): BufferSource {
  // Not the call's own result, which webpack 5.114's minifier would inline into a syntax error.
  gunzipSync(gzipped, { out });
  return out as BufferSource;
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

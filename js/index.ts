import { setDefaultSource } from './wasm.js';

export * from './api.js';

/** The build defines these, above the bundled code. */
declare const GZIPPED_WASM_BASE64: string;
declare const WASM_BYTES: number;

setDefaultSource(async () => {
  const text = atob(GZIPPED_WASM_BASE64);
  const gzipped = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) gzipped[at] = text.charCodeAt(at);

  // Native, because inflating in JavaScript that is not yet optimised slows the first call.
  const source = new ReadableStream({
    start(stream) {
      stream.enqueue(gzipped);
      stream.close();
    },
  });
  const wasm = new Uint8Array(WASM_BYTES);
  let filled = 0;
  const sink = new WritableStream<Uint8Array>({
    write(chunk) {
      wasm.set(chunk, filled);
      filled += chunk.length;
    },
  });
  await source.pipeThrough(new DecompressionStream('gzip')).pipeTo(sink);
  return wasm;
});

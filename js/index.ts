import { gzippedWasmBase64 } from '../pkg/embedded.js';
import { setDefaultSource } from './wasm.js';

export * from './api.js';

setDefaultSource(() => {
  const text = atob(gzippedWasmBase64);
  const gzipped = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) gzipped[at] = text.charCodeAt(at);
  const wasm = new Response(gzipped).body?.pipeThrough(new DecompressionStream('gzip'));
  return new Response(wasm).arrayBuffer();
});

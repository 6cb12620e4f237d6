// The WebAssembly inside an entry.

/** The build defines these, above the bundled code. */
declare const GZIPPED_WASM_BASE64: string;
declare const WASM_BYTES: number;

/** `Uint8Array.fromBase64` would save about 3 ms of a first call, but Node 20 lacks it. */
export function gzipped(): Uint8Array<ArrayBuffer> {
  const text = atob(GZIPPED_WASM_BASE64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

export const roomForWasm = (): Uint8Array<ArrayBuffer> => new Uint8Array(WASM_BYTES);

export async function inflateNatively(): Promise<BufferSource> {
  const source = new ReadableStream({
    start(stream) {
      stream.enqueue(gzipped());
      stream.close();
    },
  });
  const wasm = roomForWasm();
  let filled = 0;
  const sink = new WritableStream<Uint8Array>({
    write(chunk) {
      wasm.set(chunk, filled);
      filled += chunk.length;
    },
  });
  await source.pipeThrough(new DecompressionStream('gzip')).pipeTo(sink);
  return wasm;
}

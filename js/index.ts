import { gzipped, inflateNatively, roomForWasm } from './embedded.js';
import { setDefaultSource, setText } from './wasm.js';

export * from './api.js';

setDefaultSource(async () => {
  if (typeof DecompressionStream === 'function') return inflateNatively();
  // Only for hosts such as jsdom: cold JavaScript would double the time to a first result.
  const { inflate, text } = await import('./codecs.js');
  setText(text);
  return inflate(gzipped(), roomForWasm());
});

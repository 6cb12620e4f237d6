// Saves the WebAssembly that wgsort/sync compiles, however its file encodes it.

import { writeFileSync } from 'node:fs';

WebAssembly.Module = new Proxy(WebAssembly.Module, {
  construct(Module, [bytes]) {
    writeFileSync(process.argv[2], new Uint8Array(bytes), { flag: 'a' });
    return new Module(bytes);
  },
});
const { sort } = await import('wgsort/sync');
sort(Uint8Array.of(2, 1));

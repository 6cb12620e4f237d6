import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import * as wgsort from 'wgsort/slim';
import { selfTest } from '../self-test.js';

await assert.rejects(wgsort.sort(Uint8Array.of(1)), { code: 'no-wasm', message: /init/ });
await assert.rejects(wgsort.init(Uint8Array.of(1, 2, 3)), { code: 'no-wasm' });

const bytes = await readFile(new URL(import.meta.resolve('wgsort/wgsort.wasm')));
await wgsort.init(process.argv[2] === 'module' ? await WebAssembly.compile(bytes) : bytes);
console.log(await selfTest(wgsort));

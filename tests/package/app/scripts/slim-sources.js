// Takes the address of a server for the package's dist/.

import assert from 'node:assert/strict';
import { runInNewContext } from 'node:vm';

const url = `${process.argv[2]}/wgsort.wasm`;
const bytes = await (await fetch(url)).arrayBuffer();

const SOURCES = {
  'a string': () => url,
  'a URL': () => new URL(url),
  'a Request': () => new Request(url),
  'a Response': () => fetch(url),
  'a Response of no type': () => new Response(bytes),
  'an ArrayBuffer': () => bytes,
  'a view': () => Uint8Array.from([0, ...new Uint8Array(bytes)]).subarray(1),
  'a module': () => WebAssembly.compile(bytes),
  "another realm's module": () => runInNewContext('new WebAssembly.Module(bytes)', { bytes }),
};

let instances = 0;
const unloaded = () => import(`${import.meta.resolve('wgsort/slim')}?${instances++}`);

for (const [kind, make] of Object.entries(SOURCES)) {
  for (const source of [await make(), Promise.resolve(make())]) {
    const { init, sort } = await unloaded();
    await assert.rejects(init(`${url}.missing`), { code: 'no-wasm', message: /404.*\.missing/ });
    await assert.doesNotReject(init(source), kind);
    assert.deepEqual(await sort(Uint8Array.of(2, 1)), Uint8Array.of(1, 2), kind);
  }
}
console.log('all sorted');

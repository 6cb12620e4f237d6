// Calls that are made before the WebAssembly has loaded, each on a new instance of the package.

import { assert, assertEqual, assertRejects, assertSame } from '../page/assert.js';

let instances = 0;
const unloaded = (entry) => import(`${import.meta.resolve(entry)}?${instances++}`);

const keys = Int32Array.of(3, 1, 2, 0);

class Backwards {
  #descending = true;
  get descending() {
    return this.#descending;
  }
}

/** Starts calls, and changes what they were given before they settle. */
async function checkCalls({ sort, quantiles, argsortBy }) {
  const [shape, qs, column, out] = [[2, 2], [1], { keys }, new Int32Array(4)];
  const [options, columns] = [Object.create({ shape, out, unknown: 1 }), [column]];
  const calls = [
    sort(keys, options),
    sort(keys, new Backwards()),
    quantiles(keys, qs),
    argsortBy(columns),
    assertRejects(() => sort(keys, { reverse: true }), TypeError, 'reverse'),
  ];
  shape.splice(0, 2, 4);
  qs[0] = 0;
  options.descending = column.descending = true;
  columns.pop();
  const [rows, backwards, largest, order] = await Promise.all(calls);
  assert(rows === out, 'the call did not resolve to out');
  assertSame(rows, Int32Array.of(1, 3, 0, 2), 'the rows');
  assertSame(backwards, Int32Array.of(3, 2, 1, 0), 'the descending sort');
  assertSame(largest, Float64Array.of(3), 'the quantile');
  assertSame(order, Uint32Array.of(3, 1, 2, 0), 'the table');
}

export default {
  async 'a call reads its arguments when it is made, before loading as after'() {
    const wgsort = await unloaded('wgsort');
    await checkCalls(wgsort);
    await checkCalls(wgsort);
  },

  async 'init refuses what is no source, and does not blame a policy for bad bytes'() {
    const { init, sort } = await unloaded('wgsort/slim');
    for (const source of [undefined, '', 1, {}, [0]]) {
      await assertRejects(() => init(source), TypeError, 'source');
    }
    const error = await init(Uint8Array.of(1, 2, 3)).catch((error) => error);
    assertEqual(error.code, 'no-wasm', 'the code');
    assert(!error.message.includes('unsafe-eval'), error.message);
    await init(new URL('wgsort.wasm', import.meta.resolve('wgsort')));
    assertSame(await sort(keys), Int32Array.of(0, 1, 2, 3), 'the sort');
  },
};

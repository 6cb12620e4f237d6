// This suite runs in a browser that has no WebGPU adapter.

import * as wgsort from 'wgsort';
import { invoke } from '../../support/reference.js';
import { assert, assertEqual, assertRejects, assertResult, check } from '../page/assert.js';
import { randomCall } from '../page/calls.js';

const keys = Float32Array.of(3, 1, 2);

export default {
  async 'every call works'(random) {
    assertEqual(await navigator.gpu?.requestAdapter(), null, 'the adapter');
    for (let round = 0; round < 200; round++) {
      const call = randomCall(random, 20_000);
      assertResult(call, await invoke(wgsort, call));
    }
  },

  async 'a sorter says why it is on the CPU'() {
    const sorter = await wgsort.createSorter();
    await sorter.sort(keys);
    assertEqual(sorter.device, null, 'device');
    assertEqual(sorter.info.adapter, null, 'info.adapter');
    assert(
      /adapter/i.test(sorter.info.fallbackReason),
      `the reason is ${sorter.info.fallbackReason}`,
    );
    assertEqual(
      JSON.stringify(sorter.stats()),
      '{"gpuCalls":0,"cpuCalls":1,"gpuBytes":0}',
      'stats',
    );
  },

  async 'what needs a GPU rejects'() {
    const sorter = await wgsort.createSorter();
    await assertRejects(() => wgsort.createSorter({ backend: 'gpu' }), 'no-gpu');
    await assertRejects(() => wgsort.sort(keys, { backend: 'gpu' }), 'no-gpu');
    await assertRejects(() => sorter.prepare({ op: 'sort', dtype: 'f32', shape: [3] }), 'no-gpu');
    await assertRejects(() => Array.fromAsync(sorter.trace(keys, { op: 'sort' })), 'no-gpu');
  },

  async 'the module outlives running out of memory'() {
    const sorter = await wgsort.createSorter();
    // Keys, values and their results are 1 GiB each, and WASM has 4 GiB in all.
    const huge = new Float64Array(2 ** 27);
    await assertRejects(() => sorter.sortByKey(huge, huge), 'out-of-memory');
    await check(sorter, { op: 'sort', keys }, { backend: 'cpu' });
  },
};

import { createSorter } from 'wgsort';
import { PATTERNS } from '../../support/patterns.js';
import { invoke } from '../../support/reference.js';
import {
  assert,
  assertEqual,
  assertRejects,
  assertResult,
  assertThrows,
  check,
} from '../page/assert.js';
import { specOf } from '../page/buffers.js';
import { makeCall, OPS } from '../page/calls.js';
import { ownSorter } from '../page/devices.js';
import { FaultyGpu } from '../page/faulty-gpu.js';
import { ON_HARDWARE } from '../page/settings.js';

/** A sorter with its own pools and counters, and a list of the WebGPU methods that it has called. */
async function watchedSorter(options) {
  const gpu = new FaultyGpu((await ownSorter()).device);
  const events = [];
  gpu.onCall = (event) => {
    events.push(event);
    return event.proceed();
  };
  return { gpu, events, sorter: await createSorter({ gpu, backend: 'gpu', ...options }) };
}

const radixCall = (random) =>
  makeCall(random, 'sort', 'f32', { shape: [40_001] }, { algorithm: 'radix' });

export default {
  async 'the adapter is the kind that this run is meant for'() {
    const { device, info } = await ownSorter();
    assertEqual(
      device.adapterInfo.isFallbackAdapter,
      !ON_HARDWARE,
      `whether ${info.adapter} is software`,
    );
    assert(info.adapter.includes(device.adapterInfo.vendor), `info.adapter is ${info.adapter}`);
    assertEqual(info.fallbackReason, null, 'info.fallbackReason');
    return `on ${info.adapter}`;
  },

  async 'subgroups are used unless they are turned off'(random) {
    for (const subgroups of [true, false]) {
      const { sorter, events } = await watchedSorter({ subgroups });
      await check(sorter, radixCall(random));
      const used = events.some(({ args }) => args[0]?.code?.includes('enable subgroups'));
      assertEqual(used, subgroups, 'whether a kernel used subgroups');
      assertEqual(sorter.info.subgroups, subgroups, 'info.subgroups');
      sorter.destroy();
    }
  },

  async 'a repeated call creates no buffer or pipeline, and trim releases them all'(random) {
    const { sorter, events, gpu } = await watchedSorter();
    await check(sorter, radixCall(random));
    events.length = 0;
    await check(sorter, radixCall(random));
    const created = events.filter(({ method }) =>
      /createBuffer|Pipeline(Async|Layout)|Shader/.test(method),
    );
    assertEqual(created.map(({ method }) => method).join(), '', 'what the second call created');

    const held = [...gpu.buffers].reduce((bytes, buffer) => bytes + buffer.size, 0);
    assertEqual(sorter.stats().gpuBytes, held, 'gpuBytes');
    sorter.trim();
    assertEqual(sorter.stats().gpuBytes, 0, 'gpuBytes after trim');
    assertEqual(gpu.buffers.size, 0, 'buffers after trim');
    await check(sorter, radixCall(random));
    sorter.destroy();
  },

  async 'a trim during every readback does not hold up the self-check'(random) {
    const { sorter, gpu } = await watchedSorter();
    let trims = 0;
    gpu.onCall = ({ method, proceed }) => {
      if (method === 'buffer.mapAsync' && trims++ < 20) queueMicrotask(sorter.trim);
      return proceed();
    };
    await check(sorter, makeCall(random, 'sort', 'f32', { shape: [100] }));
    assert(trims > 0 && trims < 20, `the call took ${trims} trims`);
    sorter.destroy();
  },

  async 'an empty result touches no buffer'(random) {
    const { sorter, events } = await watchedSorter();
    events.length = 0;
    for (const layout of [
      { shape: [0, 1024] },
      { shape: [3, 0, 2], axis: 2 },
      { offsets: Uint32Array.of(0) },
    ]) {
      for (const op of OPS) await check(sorter, makeCall(random, op, 'f32', layout));
    }
    assertEqual(events.filter(({ method }) => /Buffer/.test(method)).length, 0, 'calls on buffers');
    sorter.destroy();
  },

  async 'destroy rejects calls in flight and later ones, and ends its own device'(random) {
    const { sorter, gpu } = await watchedSorter();
    const call = radixCall(random);
    await check(sorter, call);
    const inFlight = Promise.allSettled([invoke(sorter, call), sorter.prepare(specOf(call))]);
    sorter[Symbol.dispose]();
    for (const { reason } of await inFlight)
      assertEqual(reason?.code, 'destroyed', 'a call in flight');
    await assertRejects(() => sorter.sort(call.keys, { backend: 'cpu' }), 'destroyed');
    assertThrows(() => sorter.explain(specOf(call)), 'destroyed');
    assert(gpu.devices[0].isLost && gpu.buffers.size === 0, 'the device or a buffer lives on');
    sorter.destroy();
  },

  async "'auto' gives right results while it learns, and avoids a software adapter"(random) {
    const sorter = await createSorter();
    const call = { op: 'sort', keys: PATTERNS.random('u32', 500_000, random) };
    const expected = call.keys.toSorted();
    for (let round = 0; round < 12; round++)
      assertResult(call, await invoke(sorter, call), expected);
    const { gpuCalls, cpuCalls } = sorter.stats();
    assertEqual(gpuCalls + cpuCalls, 12, 'calls');
    if (!ON_HARDWARE) assertEqual(gpuCalls, 0, 'gpuCalls');
    assertEqual(/software/.test(sorter.info.fallbackReason), !ON_HARDWARE, 'blaming software');
    sorter.destroy();
  },
};

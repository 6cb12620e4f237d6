// Faults of the device, planted at every point of a call where they can strike.

import { createSorter } from 'wgsort';
import { PATTERNS } from '../../support/patterns.js';
import { invoke, reference } from '../../support/reference.js';
import {
  assert,
  assertEqual,
  assertRejects,
  assertResult,
  assertSame,
  assertThrows,
  check,
  isKind,
} from '../page/assert.js';
import { buffersOf, checkJob, specOf, submit } from '../page/buffers.js';
import { blankLike } from '../page/calls.js';
import { ownSorter, requestDevice } from '../page/devices.js';
import { FAULTS, FaultyGpu, untilIdle, withSlowCpu } from '../page/faulty-gpu.js';

/** Its two outputs would show a result that is written halfway. */
const shortCall = (random) => ({ op: 'sortWithIndices', keys: PATTERNS.hard('f32', 301, random) });

async function faultyHardware(lowerLimits) {
  return new FaultyGpu((await ownSorter()).device, { asHardware: true, lowerLimits });
}

/** Makes `'auto'` calls, each checked, until `enough()`. By default that is when one ran on the GPU. */
async function callAutoUntil(sorter, call, enough = () => sorter.stats().gpuCalls > 0) {
  const expected = reference(call);
  for (let calls = 0; !enough(); await untilIdle()) {
    assert(calls++ < 100, `'auto' never got there: ${sorter.info.fallbackReason}`);
    assertResult(call, await invoke(sorter, call), expected);
  }
}

/** Resolves to the error of a forced call that leaves `out` alone, or checks its result. */
async function callOnGpu(sorter, call) {
  const expected = reference(call);
  const out = blankLike(expected);
  const outcome = await invoke(sorter, { ...call, options: { out, backend: 'gpu' } }).catch(
    (error) => error,
  );
  assertSame(out, outcome instanceof Error ? blankLike(expected) : expected, 'out');
  if (outcome instanceof Error) return outcome;
}

/**
 * Each scenario makes a sorter, calls `arm` where faults may begin, and resolves to the error that
 * the caller saw, if any. `hasStruck` tells whether the fault has come yet.
 */
const SCENARIOS = {
  async "a first 'gpu' call"({ makeSorter, arm, call }) {
    arm();
    return callOnGpu(await makeSorter(), call);
  },
  async "a later 'gpu' call"({ makeSorter, arm, call }) {
    const sorter = await makeSorter();
    await check(sorter, call);
    sorter.trim();
    arm();
    return callOnGpu(sorter, call);
  },
  async prepare({ makeSorter, arm, call }) {
    const sorter = await makeSorter();
    await check(sorter, call);
    arm();
    return sorter.prepare(specOf(call)).then(
      (job) => job.destroy(),
      (error) => error,
    );
  },
  async "'auto' calls, up to the first on the GPU"({ makeSorter, arm, hasStruck, call }) {
    arm();
    const sorter = await makeSorter();
    await callAutoUntil(sorter, call, () => hasStruck() || sorter.stats().gpuCalls > 0);
    await callOnGpu(sorter, call);
  },
  async "a later 'auto' call"({ makeSorter, arm, call }) {
    const sorter = await makeSorter();
    await callAutoUntil(sorter, call);
    sorter.trim();
    arm();
    assertResult(call, await invoke(sorter, call));
  },
};

/** Runs a scenario with the fault at its `point`th chance. Returns null if it has no such chance. */
async function strikeAt(point, fault, scenario, call) {
  const gpu = await faultyHardware();
  const unharmed = gpu.onCall;
  let chances = 0;
  let struck;
  let sorter;
  const error = await scenario({
    call,
    hasStruck: () => struck,
    async makeSorter() {
      sorter = await createSorter({ gpu });
      return sorter;
    },
    arm() {
      gpu.onCall = (event) => {
        if (!fault.at(event.method) || chances++ !== point) return event.proceed();
        struck = event.method;
        return fault.strike(event);
      };
    },
  });
  gpu.onCall = unharmed;
  const where = `at point ${point}, ${struck}`;
  const expected = !error || (struck && fault.codes.some((code) => isKind(error, code)));
  assert(expected, `${where}: ${error?.code} ${error?.stack}`);

  // A loss that came too late for the call is not known until the device reports it.
  await Promise.all(gpu.devices.filter((device) => device.isLost).map((device) => device.lost));
  await check(sorter, call).catch((error) =>
    assert(false, `${where}, the next call: ${error.message}`),
  );
  sorter.destroy();
  assertEqual(gpu.buffers.size, 0, `${where}, buffers left after destroy`);
  return struck ? { error } : null;
}

async function strikeEverywhere(fault, random) {
  const call = shortCall(random);
  const counts = [];
  let rejections = 0;
  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    let point = 0;
    for (; ; point++) {
      const strike = withSlowCpu(() => strikeAt(point, fault, scenario, call));
      const outcome = await strike.catch((error) => assert(false, `in ${name}, ${error.stack}`));
      if (!outcome) break;
      if (outcome.error) rejections++;
    }
    counts.push(point);
  }
  assert(rejections > 0, 'the fault never made a call fail');
  return `struck at ${counts.join(' + ')} points`;
}

/** Makes the kernels that `isTarget` accepts get the lowest bit of a key or a digit wrong. */
function misordering(gpu, isTarget) {
  gpu.onCall = ({ method, proceed, args: [descriptor] }) => {
    if (method !== 'device.createShaderModule' || !isTarget(descriptor.code)) return proceed();
    const code = descriptor.code.replace(
      /fn (encode|digit_of)\((.*?)\).*?\{/g,
      (head, name, parameters) => {
        const wrong = `${head} return honest_${name}(${parameters.replace(/: \w+/g, '')}) ^ 1u; }`;
        return `${wrong}\n${head.replace(name, `honest_${name}`)}`;
      },
    );
    return proceed({ ...descriptor, code });
  };
  return gpu;
}

export default {
  ...Object.fromEntries(
    Object.entries(FAULTS).map(([name, fault]) => [
      `${name}, at every point`,
      (random) => strikeEverywhere(fault, random),
    ]),
  ),

  async 'subgroup kernels that misorder give way to the portable ones'(random) {
    const gpu = misordering(new FaultyGpu((await ownSorter()).device), (code) =>
      code.includes('enable subgroups'),
    );
    const sorter = await createSorter({ gpu });
    assertEqual(sorter.info.subgroups, true, 'info.subgroups at first');
    const keys = PATTERNS.hard('f32', 40_001, random);
    await check(sorter, { op: 'sort', keys, options: { algorithm: 'radix' } });
    assertEqual(sorter.info.subgroups, false, 'info.subgroups after the self-check');
    sorter.destroy();
  },

  async 'kernels that all misorder are never trusted'(random) {
    const gpu = misordering(await faultyHardware(), () => true);
    const call = shortCall(random);
    const sorter = await createSorter({ gpu });
    await withSlowCpu(() => callAutoUntil(sorter, call, () => sorter.info.fallbackReason));
    assert(
      sorter.info.fallbackReason.includes('self-check'),
      `the reason is ${sorter.info.fallbackReason}`,
    );
    await assertRejects(
      () => sorter.sortWithIndices(call.keys, { backend: 'gpu' }),
      'gpu-fault',
      'self-check',
    );
    await assertRejects(() => sorter.prepare(specOf(call)), 'gpu-fault', 'self-check');
    await assertRejects(
      () => sorter.topk(call.keys, 5, { backend: 'gpu' }),
      'gpu-fault',
      'self-check',
    );
    await withSlowCpu(() => callAutoUntil(sorter, call, () => sorter.stats().cpuCalls > 50));
    assertEqual(sorter.stats().gpuCalls, 0, 'gpuCalls');
    sorter.destroy();
  },

  async 'a first call of one key proves nothing about a kernel'() {
    const sorter = await createSorter({ gpu: misordering(await faultyHardware(), () => true) });
    const [keys, options] = [Float32Array.of(5), { backend: 'gpu' }];
    await assertRejects(() => sorter.argsort(keys, options), 'gpu-fault', 'self-check');
    await assertRejects(() => sorter.topk(keys, 1, options), 'gpu-fault', 'self-check');
    sorter.destroy();
  },

  async "'auto' does not wait for a shader that never compiles"(random) {
    const gpu = await faultyHardware();
    let stuck = false;
    gpu.onCall = ({ method, proceed }) => {
      if (method !== 'device.createComputePipelineAsync') return proceed();
      stuck = true;
      return new Promise(() => {});
    };
    const sorter = await createSorter({ gpu });
    const call = shortCall(random);
    await withSlowCpu(() =>
      callAutoUntil(sorter, call, () => stuck && sorter.stats().cpuCalls > 20),
    );
    const waiting = invoke(sorter, { ...call, options: { backend: 'gpu' } });
    sorter.destroy();
    await assertRejects(() => waiting, 'destroyed');
  },

  async "data too large for the device is sorted on the CPU under 'auto'"(random) {
    const gpu = await faultyHardware({ maxStorageBufferBindingSize: 1 << 20 });
    const sorter = await createSorter({ gpu });
    const keys = PATTERNS.random('u32', 300_000, random);
    await assertRejects(() => sorter.sort(keys, { backend: 'gpu' }), 'too-large');
    await withSlowCpu(() =>
      callAutoUntil(sorter, { op: 'sort', keys }, () => sorter.stats().cpuCalls >= 5),
    );
    assertEqual(sorter.stats().gpuCalls, 0, 'gpuCalls');
    sorter.destroy();
  },

  async 'a sorter replaces a device of its own that is really lost, and its old jobs throw'(
    random,
  ) {
    const sorter = await createSorter({ backend: 'gpu' });
    const call = shortCall(random);
    const first = sorter.device;
    const job = await sorter.prepare(specOf(call));
    const buffers = buffersOf(first, call, reference(call));
    const inFlight = invoke(sorter, call);
    first.destroy();
    await assertRejects(() => inFlight, 'device-lost');
    submit(first, (encoder) => assertThrows(() => job.encode(encoder, buffers), 'device-lost'));
    await check(sorter, call);
    assert(sorter.device !== first, 'the device is the same');
    await checkJob(sorter, call);
    sorter.destroy();
  },

  async "the loss of the app's device leaves the CPU"(random) {
    const device = await requestDevice();
    const sorter = await createSorter({ device });
    const call = shortCall(random);
    device.destroy();
    await assertRejects(() => sorter.sort(call.keys, { backend: 'gpu' }), 'device-lost');
    assertResult(call, await invoke(sorter, call));
    assertEqual(sorter.device, null, 'device');
    assert(
      sorter.info.fallbackReason.includes('lost'),
      `the reason is ${sorter.info.fallbackReason}`,
    );
  },

  async 'devices that keep getting lost are not requested for ever'(random) {
    const gpu = await faultyHardware();
    gpu.onCall = (event) =>
      event.method === 'queue.submit' ? FAULTS['a lost device'].strike(event) : event.proceed();
    const sorter = await createSorter({ gpu });
    const call = shortCall(random);
    for (let attempt = 0; attempt < 30; attempt++) {
      await assertRejects(() => sorter.sort(call.keys, { backend: 'gpu' }), 'device-lost');
    }
    assert(
      gpu.devices.length > 1 && gpu.devices.length <= 10,
      `${gpu.devices.length} devices were requested`,
    );
    assertResult(call, await invoke(sorter, call));
  },

  async 'an adapter that refuses a device is no GPU'() {
    const refuse = () => Promise.reject(new DOMException('planted', 'OperationError'));
    const { features, limits, info } = await navigator.gpu.requestAdapter();
    for (const requestAdapter of [
      refuse,
      async () => ({ features, limits, info, requestDevice: refuse }),
    ]) {
      await assertRejects(
        () => createSorter({ gpu: { requestAdapter }, backend: 'gpu' }),
        'no-gpu',
        'planted',
      );
    }
  },
};

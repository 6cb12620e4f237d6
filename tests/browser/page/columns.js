// Calls on any kind of column, with proof of where they ran.

import { createSorter } from 'wgsort';
import {
  assertColumnResult,
  brief,
  columnReference,
  invokeWith,
} from '../../support/column-reference.js';
import { PATTERNS } from '../../support/patterns.js';
import { assertEqual } from './assert.js';
import { ownSorter } from './devices.js';
import { FaultyGpu, untilIdle } from './faulty-gpu.js';

/** Checks a call's result, and returns how many calls it added on the GPU and on the CPU. */
export async function callsAdded(sorter, call, expected, options) {
  const before = sorter.stats();
  assertColumnResult(call, await invokeWith(sorter, call, options), expected);
  const { gpuCalls, cpuCalls } = sorter.stats();
  return [gpuCalls - before.gpuCalls, cpuCalls - before.cpuCalls];
}

/** A search is sure to count as a call only on typed arrays of one class, with no nulls. */
const isCounted = ({ op, keys, needles, options }, backend) =>
  op !== 'searchsorted' ||
  (backend === 'gpu' &&
    ArrayBuffer.isView(keys) &&
    keys.constructor === needles?.constructor &&
    !options?.validity);

export async function callOn(backend, sorter, call, expected = columnReference(call)) {
  const [gpu, cpu] = await callsAdded(sorter, call, expected, { backend });
  const [here, there] = backend === 'gpu' ? [gpu, cpu] : [cpu, gpu];
  assertEqual(there, 0, `calls that left the ${backend} for ${brief(call)}`);
  if (isCounted(call, backend)) assertEqual(here, 1, `${backend} calls for ${brief(call)}`);
}

export const callOnGpu = (sorter, call, expected) => callOn('gpu', sorter, call, expected);

export async function checkBothBackends(call, expected = columnReference(call)) {
  for (const backend of ['gpu', 'cpu']) await callOn(backend, await ownSorter(), call, expected);
}

/** `start` makes one call with the options that it is given, which must count on that side alone. */
export async function onBothBackends(start, checkResult) {
  const sorter = await ownSorter();
  for (const backend of ['gpu', 'cpu']) {
    const before = sorter.stats();
    checkResult(await start(sorter, { backend }), backend);
    const added = (side) => sorter.stats()[`${side}Calls`] - before[`${side}Calls`];
    for (const side of ['gpu', 'cpu'])
      assertEqual(added(side), Number(side === backend), `${side} calls for ${start}`);
  }
}

/** Long enough for `'auto'` to want the GPU for a kept column. */
export const WORTH_THE_GPU = 140_000;

/** Keeps a column and lets the background work end. Gives a call for a page, and its result. */
export async function keptPage(sorter, length) {
  const keys = [await sorter.keep(PATTERNS.falling('u32', length))];
  await untilIdle();
  const expected = new Uint32Array(20).map((_, at) => length - 1001 - at);
  return { call: { op: 'argsortBy', keys, options: { skip: 1000, limit: 20 } }, expected };
}

/** `withFaultyGpu` under `'auto'`. The clock stops, so that the GPU seems fast. */
export async function withFastGpu(lowerLimits, action) {
  performance.now = () => 0;
  try {
    return await withFaultyGpu({ backend: 'auto', asHardware: true, lowerLimits }, action);
  } finally {
    delete performance.now;
  }
}

/** Runs `action` with a sorter of its own on a `FaultyGpu`, which must leave no buffer behind. */
export async function withFaultyGpu({ backend = 'gpu', ...disguise }, action) {
  const gpu = new FaultyGpu((await ownSorter()).device, disguise);
  const sorter = await createSorter({ gpu, backend });
  let note;
  try {
    note = await action(sorter, gpu);
  } finally {
    sorter.destroy();
  }
  assertEqual(gpu.buffers.size, 0, 'buffers left after destroy');
  return note;
}

/** The bytes that `action` sends to a `FaultyGpu` and reads from it, by the device's own calls. */
export async function trafficOf(gpu, action) {
  const traffic = { up: 0, down: 0 };
  const { onCall } = gpu;
  gpu.onCall = (event) => {
    const { method, args, object } = event;
    if (method === 'queue.writeBuffer') {
      const [, , data, from = 0, count] = args;
      const width = data.BYTES_PER_ELEMENT ?? 1;
      traffic.up += count === undefined ? data.byteLength - from * width : count * width;
    } else if (method === 'device.createBuffer' && args[0].mappedAtCreation) {
      traffic.up += args[0].size;
    } else if (method === 'buffer.mapAsync') {
      const [mode, from = 0, size = object.size - from] = args;
      traffic[mode === GPUMapMode.READ ? 'down' : 'up'] += size;
    }
    return onCall(event);
  };
  try {
    await action();
  } finally {
    gpu.onCall = onCall;
  }
  return traffic;
}

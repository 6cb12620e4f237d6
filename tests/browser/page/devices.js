import { createSorter } from 'wgsort';
import { assert, assertEqual } from './assert.js';

export async function requestDevice(adapterOptions, descriptor) {
  const adapter = await navigator.gpu.requestAdapter(adapterOptions);
  assert(adapter, 'there is no WebGPU adapter');
  return adapter.requestDevice(descriptor);
}

export function once(make) {
  let made;
  return () => {
    made ??= make();
    return made;
  };
}

function sharedSorter(subgroups, makeDevice) {
  return once(async () => {
    const sorter = await createSorter({ backend: 'gpu', device: await makeDevice?.(), subgroups });
    assertEqual(sorter.info.subgroups, subgroups, 'info.subgroups');
    return sorter;
  });
}

/** Sorters that all tests share, so that each kernel compiles once. */
export const SORTERS = {
  'highest limits with subgroups': sharedSorter(true),
  'default limits': sharedSorter(false, requestDevice),
  '128 invocations': sharedSorter(false, async () => {
    const device = await requestDevice({ featureLevel: 'compatibility' });
    assertEqual(device.limits.maxComputeInvocationsPerWorkgroup, 128, 'invocations');
    return device;
  }),
};

export const ownSorter = SORTERS['highest limits with subgroups'];
export const guestSorter = SORTERS['default limits'];

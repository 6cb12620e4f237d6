// Sorters that are led to each of radix sort's rankings, whatever the adapter really is.

import { createSorter } from 'wgsort';
import { assertEqual } from './assert.js';
import { guestSorter, once, ownSorter } from './devices.js';
import { watchDevice } from './watched-device.js';

/** The ranking in a kernel's WGSL, if it has one. */
function rankingOf(code) {
  return code.match(/const RANKING_(\w+) = true;/)?.[1].toLowerCase();
}

/** Only the name changes. Taken for hardware, a software adapter would compile for minutes. */
function renamed({ isFallbackAdapter, subgroupMinSize, subgroupMaxSize }, vendor) {
  return { vendor, isFallbackAdapter, subgroupMinSize, subgroupMaxSize };
}

/** Adds to `compiled` and `dispatched` the ranking of each kernel that gets that far. */
function noteRankings(compiled, dispatched) {
  const rankings = new WeakMap();
  return (method, proceed, [argument]) => {
    const result = proceed();
    if (method === 'device.createShaderModule') {
      rankings.set(result, rankingOf(argument.code));
      compiled.add(rankings.get(result));
    }
    if (method === 'pass.setPipeline') dispatched.add(rankings.get(argument));
    if (method !== 'device.createComputePipelineAsync') return result;
    return result.then((pipeline) => {
      rankings.set(pipeline, rankings.get(argument.compute.module));
      return pipeline;
    });
  };
}

/** It borrows the device of a shared sorter, and with it the kernels that are compiled there. */
function rankedSorter(ranking, lender, vendor) {
  const [compiled, dispatched] = [new Set(), new Set()];
  const open = once(async () => {
    const { device: real } = await lender();
    const adapterInfo = renamed(real.adapterInfo, vendor);
    const device = watchDevice(real, noteRankings(compiled, dispatched), { adapterInfo });
    return createSorter({ device, backend: 'gpu' });
  });
  const list = (rankings) => [...rankings].filter(Boolean).join();

  return async (action) => {
    const sorter = await open();
    dispatched.clear();
    await action(sorter);
    // A ranking that fails its self-check gives way to masks, and the results are still right.
    assertEqual(list(compiled), ranking, 'the rankings compiled');
    assertEqual(list(dispatched), ranking, 'the rankings dispatched');
    sorter.trim();
  };
}

/** Each runs `action(sorter)`, and fails unless the GPU ranked keys that way and in no other. */
export const RANKINGS = {
  arrival: rankedSorter('arrival', ownSorter, 'nvidia'),
  ballots: rankedSorter('ballots', ownSorter, 'test'),
  masks: rankedSorter('masks', guestSorter, 'test'),
};

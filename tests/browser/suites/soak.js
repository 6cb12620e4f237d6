import { createSorter } from 'wgsort';
import { describeCall, invoke } from '../../support/reference.js';
import { assert, assertEqual, assertResult, check, isKind } from '../page/assert.js';
import { randomCall } from '../page/calls.js';
import { ownSorter } from '../page/devices.js';
import { FaultyGpu } from '../page/faulty-gpu.js';
import { ON_HARDWARE } from '../page/settings.js';

const { CALLS, AT_ONCE, LONGEST, DTYPES } = ON_HARDWARE
  ? { CALLS: 10_000, AT_ONCE: 500, LONGEST: 30_000, DTYPES: ['f32', 'i32', 'u64', 'bf16'] }
  : { CALLS: 300, AT_ONCE: 25, LONGEST: 3000, DTYPES: ['f32'] };
const LOSSES = ON_HARDWARE ? 4 : 2;

/** On hardware the losses are real. Elsewhere, compiling every kernel again would take too long. */
async function losableSorter() {
  if (ON_HARDWARE) {
    const sorter = await createSorter();
    return { sorter, lose: () => sorter.device?.destroy() };
  }
  const gpu = new FaultyGpu((await ownSorter()).device);
  return { sorter: await createSorter({ gpu }), lose: () => gpu.devices.at(-1).lose() };
}

export default {
  async [`${CALLS} mixed calls, ${AT_ONCE} at once, with devices lost on the way`](random) {
    const { sorter, lose } = await losableSorter();
    const devices = new Set();
    let lostCalls = 0;

    // Drawn from one shared source, in order, so that a seed replays the same calls.
    let started = 0;
    async function caller() {
      while (started < CALLS) {
        if (++started % Math.ceil((CALLS + 1) / (LOSSES + 1)) === 0) lose();
        const call = randomCall(random, LONGEST, DTYPES);
        call.options.backend = random.pick(['gpu', 'gpu', 'gpu', 'auto', 'cpu']);
        if (random.below(500) === 0) sorter.trim();
        const outcome = await invoke(sorter, call).catch((error) => error);
        if (outcome instanceof Error) {
          const excused = call.options.backend === 'gpu' && isKind(outcome, 'device-lost');
          assert(excused, `${describeCall(call)} rejected with ${outcome.code}: ${outcome.stack}`);
          lostCalls++;
        } else {
          assertResult(call, outcome);
          if (call.options.backend === 'gpu' && sorter.device) devices.add(sorter.device);
        }
      }
    }
    await Promise.all(Array.from({ length: AT_ONCE }, caller));

    const { gpuCalls, cpuCalls } = sorter.stats();
    assertEqual(gpuCalls + cpuCalls + lostCalls, CALLS, 'calls accounted for');
    assert(gpuCalls > CALLS / 5, `only ${gpuCalls} calls finished on the GPU`);
    assert(devices.size > 1, 'no lost device was replaced');
    await check(sorter, randomCall(random, LONGEST, DTYPES));
    sorter.trim();
    assertEqual(sorter.stats().gpuBytes, 0, 'gpuBytes after trim');
    sorter.destroy();
    return `${gpuCalls} on ${devices.size} devices, ${cpuCalls} on the CPU, ${lostCalls} rejected as device-lost`;
  },
};

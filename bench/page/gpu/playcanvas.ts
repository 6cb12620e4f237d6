import {
  BUFFERUSAGE_COPY_SRC,
  ComputeRadixSort,
  RADIX_SORT_AUTO,
  RADIX_SORT_PORTABLE,
  StorageBuffer,
  version,
  WebgpuGraphicsDevice,
} from 'playcanvas';
import { lengthOf, type Measure, type Result } from '../../measure.js';
import { lazy } from '../library.js';
import { check, keyBytes, makeKeys } from './data.js';
import { Rig } from './rig.js';
import { timeOnGpu } from './timing.js';

const ONESWEEP_DIGIT_BITS = 8;

const engine = lazy(async () => {
  const canvas = document.createElement('canvas');
  const graphics = new WebgpuGraphicsDevice(canvas, { powerPreference: 'high-performance' });
  await graphics.initWebGpu(undefined, undefined);
  return graphics;
});

export async function measurePlayCanvas(measure: Measure, smoke: boolean): Promise<Result> {
  const graphics = await engine();
  const oneSweep = measure.by === 'PlayCanvas OneSweep';
  return Rig.use(Reflect.get(graphics, 'wgpu'), async (rig) => {
    // OneSweep may hang on other GPUs, so PlayCanvas decides whether it is safe.
    const kind = oneSweep ? RADIX_SORT_AUTO : RADIX_SORT_PORTABLE;
    const sorter = rig.own(new ComputeRadixSort(graphics, { kind }));
    if (oneSweep && sorter.radixBits !== ONESWEEP_DIGIT_BITS) {
      return { absent: 'PlayCanvas does not use OneSweep on this GPU' };
    }
    const input = rig.own(new StorageBuffer(graphics, keyBytes(measure), BUFFERUSAGE_COPY_SRC));
    const keys = makeKeys(rig, measure, input.impl.buffer);
    const subject = {
      recorder: graphics,
      // All 32 bits, where its default is 16, and no last write of the keys, as in our argsort.
      call: () => void sorter.sort(input, lengthOf(measure), 32, undefined, true),
      check: () => check(rig, measure, { keys, indices: sorter.sortedIndices?.impl.buffer }),
    };
    return { ...(await timeOnGpu(rig, measure, subject, smoke)), version };
  });
}

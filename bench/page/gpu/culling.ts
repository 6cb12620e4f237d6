// A job that culls, on the keys that the plain argsort gets.

import type { Sorter } from 'wgsort';
import { randomFloats } from '../../inputs.js';
import { lengthOf, type Work } from '../../measure.js';
import { makeKeys } from './data.js';
import type { Rig } from './rig.js';
import { recording, type Subject } from './timing.js';

/** An argsort of f32. Its visible keys are spread at random, so that no tile is empty. */
export async function cullingSubject(rig: Rig, sorter: Sorter, work: Work): Promise<Subject> {
  const length = lengthOf(work);
  const keys = makeKeys(rig, work);
  const draws = randomFloats(length);
  const depths = new Float32Array(await rig.download(keys), 0, length).map((depth, slot) =>
    Math.abs(draws[slot] as number) <= (work.visible ?? 1) ? depth : Number.NaN,
  );
  rig.device.queue.writeBuffer(keys, 0, depths);
  const job = rig.own(
    await sorter.prepare({ op: 'argsort', dtype: 'f32', shape: [length], cull: true }),
  );
  const [out, visible] = [rig.buffer(4 * length), rig.buffer(4)];

  return {
    call: recording((encoder) => job.encode(encoder, { keys, out, visible })),
    outputs: [out, visible],
    async check() {
      const [count] = new Uint32Array(await rig.download(visible));
      const wanted = depths.filter((depth) => !Number.isNaN(depth)).length;
      if (count !== wanted) throw new Error(`${count} keys are visible, and not ${wanted}`);
      // As many slots as there are, rising strictly by (depth, slot), leave only one arrangement.
      let [lastDepth, lastSlot] = [-Infinity, -1];
      for (const slot of new Uint32Array(await rig.download(out), 0, count)) {
        const depth = depths[slot] ?? Number.NaN;
        const follows = depth > lastDepth || (depth === lastDepth && slot > lastSlot);
        if (!follows) throw new Error('wrong output');
        [lastDepth, lastSlot] = [depth, slot];
      }
    },
  };
}

// The first `prepare` of a flat f32 sort, with its compiling and its self-check.

import { randomFloats } from '../../inputs.js';
import { lengthOf, type Result, type Work } from '../../measure.js';
import { areEqual } from '../checks.js';
import { radixSort } from '../radix.js';
import { specOf } from './jobs.js';
import { NO_BALLOTS, rankedGuest } from './rankings.js';
import { Rig, type Step } from './rig.js';

/** Only means something as the first thing that a new browser does. */
export async function measureFirstPrepare(work: Work): Promise<Result> {
  if (!work.ranking) throw new Error('a first prepare needs a ranking');
  const { device, sorter, isPossible, checkRanking } = await rankedGuest(work.ranking);
  if (!isPossible) return { absent: NO_BALLOTS };
  return Rig.use(device, async (rig) => {
    const start = performance.now();
    const job = rig.own(await sorter.prepare(specOf(work)));
    const value = performance.now() - start;

    // On the CPU, because a check on the GPU would have to compile another sort.
    const keys = randomFloats(lengthOf(work));
    const out = rig.buffer(keys.byteLength);
    const buffers = { keys: rig.upload(new Uint32Array(keys.buffer)), out };
    const sort: Step = (encoder) => job.encode(encoder, buffers);
    rig.submit(sort);
    const sorted = new Float32Array(await rig.download(out), 0, keys.length);
    if (!areEqual(sorted, radixSort(keys))) throw new Error('wrong output');
    checkRanking(work, sort);
    return { value };
  });
}

import { defaultDevice, getWebGPUDevice, init, jit, numpy as np } from '@jax-js/jax';
import { lengthOf, type Measure, type Result } from '../../measure.js';
import { lazy } from '../library.js';
import { check, makeKeys } from './data.js';
import { Rig } from './rig.js';
import { type Subject, timeOnGpu } from './timing.js';

const backend = lazy(async () => {
  await init('webgpu');
  defaultDevice('webgpu');
  return getWebGPUDevice();
});

/** Arrays are lazy: asking for the buffer is what submits their work. */
const bufferOf = (array: np.Array) => array.ref.gpuBufferSync();

export async function measureJax(measure: Measure, smoke: boolean): Promise<Result> {
  const { shape, axis = -1 } = measure;
  // jax-js has no call that gives a sort's values and indices, so it is let off with the indices.
  const run = jit((keys: np.Array) => np.argsort(keys, axis));
  return Rig.use(await backend(), async (rig) => {
    const input = np.arange(0, lengthOf(measure), 1, { dtype: np.float32 }).reshape(shape);
    const keys = makeKeys(rig, measure, bufferOf(input));
    let result: np.Array | undefined;
    let indices: GPUBuffer | undefined;
    rig.own({
      destroy() {
        for (const held of [input, run, result]) held?.dispose();
      },
    });
    const subject: Subject = {
      call(recorder) {
        // jax-js submits by itself, so the timestamp before this call has to go first.
        recorder.submit();
        result?.dispose();
        result = run(input.ref);
        indices = bufferOf(result);
      },
      check() {
        if (!indices) throw new Error('jax-js gave no result');
        return check(rig, measure, { keys, indices });
      },
    };
    return timeOnGpu(rig, measure, subject, smoke);
  });
}

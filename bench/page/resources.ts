// Memory, watched from outside: at the device's `createBuffer` and at each WASM instance's memory.

import { type Measure, median, type Result, type Work } from '../measure.js';
import { keyBytes } from './gpu/data.js';
import { jobSubject, specOf } from './gpu/jobs.js';
import { Rig, requestDevice } from './gpu/rig.js';
import { importWgsort, lazy } from './library.js';
import { type Problem, problemOf } from './problems.js';
import { watchWasm } from './wasm-memory.js';

function watchBuffers(device: GPUDevice) {
  const live = new Set<GPUBuffer>();
  let made = 0;
  const create = device.createBuffer.bind(device);
  device.createBuffer = (descriptor) => {
    const buffer = create(descriptor);
    const destroy = buffer.destroy.bind(buffer);
    buffer.destroy = () => {
      live.delete(buffer);
      return destroy();
    };
    made++;
    live.add(buffer);
    return buffer;
  };
  return () => ({ made, gpuBytes: [...live].reduce((sum, { size }) => sum + size, 0) });
}

/** A copy of the package that no CPU call has grown, on a watched device. */
const watched = lazy(async () => {
  const [{ createSorter }, device] = await Promise.all([
    importWgsort('watched'),
    requestDevice('best'),
  ]);
  const buffers = watchBuffers(device);
  const { loaded, wasmBytes } = await watchWasm(() => createSorter({ device, backend: 'gpu' }));
  const usage = () => ({ ...buffers(), wasmBytes: wasmBytes() });
  return { device, sorter: loaded, usage };
});

async function scratch(work: Work): Promise<Result> {
  const { sorter, usage } = await watched();
  // The first job of a kind may check the device, with buffers that are not its scratch.
  (await sorter.prepare(specOf(work))).destroy();
  sorter.trim();
  const before = usage().gpuBytes;
  const job = await sorter.prepare(specOf(work));
  const bytes = usage().gpuBytes - before;
  job.destroy();
  const valueBytes = work.op === 'sortByKey' ? 4 * work.shape[0] : 0;
  return { value: bytes / (keyBytes(work) + valueBytes), also: { megabytes: bytes / 1e6 } };
}

async function frames(work: Work, smoke: boolean): Promise<Result> {
  const { device, sorter, usage } = await watched();
  return Rig.use(device, async (rig) => {
    const { encode, check } = await jobSubject(rig, sorter, work);
    const times: number[] = [];
    const frame = (encoder: GPUCommandEncoder) => {
      const start = performance.now();
      encode(encoder);
      times.push(performance.now() - start);
    };
    rig.submit(frame);
    const before = usage();
    while (times.length <= (smoke ? 10 : 1000)) {
      rig.submit(frame);
      if (times.length % 10 === 0) await device.queue.onSubmittedWorkDone();
    }
    const after = usage();
    await check();
    const also = {
      'GPU buffers made': after.made - before.made,
      'GPU memory growth': after.gpuBytes - before.gpuBytes,
      'WASM memory growth': after.wasmBytes - before.wasmBytes,
    };
    return { value: median(times), also };
  });
}

async function repeatedCalls(work: Work): Promise<Result> {
  const { sorter, usage } = await watched();
  const usageAfter = async ({ ours, isRight }: Problem, calls = 1) => {
    for (let call = 0; call < calls; call++) {
      if (!isRight(await ours(sorter))) throw new Error('wrong output');
    }
    return usage();
  };
  const problem = problemOf(work);
  const small = await usageAfter(problemOf({ ...work, shape: [work.shape[0] >> 4] }));
  const first = await usageAfter(problem);
  const last = await usageAfter(problem, 3);
  sorter.trim();
  return {
    also: {
      'GPU buffers made by repeats': last.made - first.made,
      'WASM growth over a small call': last.wasmBytes - small.wasmBytes,
    },
  };
}

export function measureResource(measure: Measure<'resource'>, smoke: boolean): Promise<Result> {
  return { scratch, frames, 'repeated calls': repeatedCalls }[measure.by](measure, smoke);
}

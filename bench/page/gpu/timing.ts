import { callsPerSample, METHOD, median, type Result, type Work } from '../../measure.js';
import { withHotCard } from '../heater.js';
import type { Rig, Step } from './rig.js';

/** Where commands gather until they are submitted. */
export interface Recorder {
  getCommandEncoder(): GPUCommandEncoder;
  submit(): void;
}

/** Something to time on the GPU. A call never writes its input, so each one sorts unsorted keys. */
export interface Subject {
  call(recorder: Recorder): void;
  /** For a library that insists on its own encoder. */
  recorder?: Recorder;
  /** Wiped before the timed calls, so that only they can pass the check. */
  outputs?: GPUBuffer[];
  check(): Promise<void>;
}

export function recording(step: Step): Subject['call'] {
  return (recorder) => step(recorder.getCommandEncoder());
}

function recorderOn(device: GPUDevice): Recorder {
  let encoder = device.createCommandEncoder();
  return {
    getCommandEncoder: () => encoder,
    submit() {
      device.queue.submit([encoder.finish()]);
      encoder = device.createCommandEncoder();
    },
  };
}

/** Median GPU time of one call, from timestamps between batches of calls that run back to back. */
export async function timeOnGpu(
  rig: Rig,
  work: Work,
  subject: Subject,
  smoke: boolean,
): Promise<Result> {
  const { device } = rig;
  const { call, recorder = recorderOn(device), outputs = [] } = subject;
  const count = METHOD.samples + 1;
  const querySet = rig.own(device.createQuerySet({ type: 'timestamp', count }));
  const resolved = rig.buffer(8 * count, GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC);

  async function round(calls: number, samples: number) {
    for (const output of outputs) recorder.getCommandEncoder().clearBuffer(output);
    const start = performance.now();
    for (let mark = 0; mark <= samples; mark++) {
      for (let turn = 0; turn < calls; turn++) call(recorder);
      const timestampWrites = { querySet, endOfPassWriteIndex: mark };
      recorder.getCommandEncoder().beginComputePass({ timestampWrites }).end();
    }
    const cpuMs = (performance.now() - start) / (calls * (samples + 1));
    recorder.getCommandEncoder().resolveQuerySet(querySet, 0, samples + 1, resolved, 0);
    recorder.submit();
    const marks = [...new BigUint64Array(await rig.download(resolved), 0, samples + 1)];
    const spans = marks.slice(1).map((mark, at) => Number(mark - (marks[at] ?? mark)));
    return { gpuMs: median(spans) / 1e6 / calls, cpuMs };
  }

  // A library may compile and allocate in its first call.
  call(recorder);
  recorder.submit();
  await device.queue.onSubmittedWorkDone();

  const { gpuMs } = await withHotCard(async (spinsPerMs) => {
    const probe = await round(1, 1);
    if (smoke) return probe;
    const calls = probe.gpuMs > 2 ? 1 : callsPerSample(work);
    const samples = Math.max(probe.gpuMs, probe.cpuMs) > 10 ? 3 : METHOD.samples;
    // The queue is held up until all is recorded, so that nobody's CPU time counts.
    const headStartMs = Math.min(300, 10 + 2 * probe.cpuMs * calls * (samples + 1));
    rig.submit(rig.spin(), headStartMs * spinsPerMs);
    return round(calls, samples);
  });
  const timedAt = Date.now();
  try {
    await subject.check();
  } catch (error) {
    return { error: `${error}, after ${gpuMs.toPrecision(3)} ms` };
  }
  return { value: gpuMs, timedAt };
}

import type { Sorter } from 'wgsort';
import { median } from '../../shared/timing.ts';
import type { Operation } from './results.ts';

const MOST_REPEATS = 1024;
const SHORTEST_SUBMIT_MS = 30;

/** The time of one sort on data that stays on the GPU, in ms. */
export async function timeResident(
  sorter: Sorter,
  device: GPUDevice,
  op: Operation,
  input: Float32Array<ArrayBuffer>,
  check: (result: ArrayLike<number>) => void,
): Promise<number> {
  const { STORAGE, COPY_DST, COPY_SRC, MAP_READ } = GPUBufferUsage;
  const size = input.byteLength;
  const job = await sorter.prepare({ op, dtype: 'f32', shape: [input.length] });
  const keys = device.createBuffer({ size, usage: STORAGE | COPY_DST });
  const out = device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST });
  const readback = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
  device.queue.writeBuffer(keys, 0, input);

  async function timeSubmit(repeats: number): Promise<number> {
    const encoder = device.createCommandEncoder();
    for (let i = 0; i < repeats; i++) job.encode(encoder, { keys, out });
    const commands = encoder.finish();
    const start = performance.now();
    device.queue.submit([commands]);
    await device.queue.onSubmittedWorkDone();
    return performance.now() - start;
  }

  // Clears the output too, since rejected work is very fast and would leave the last result there.
  async function checkOutput(): Promise<void> {
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(out, 0, readback, 0, size);
    encoder.clearBuffer(out);
    device.queue.submit([encoder.finish()]);
    await readback.mapAsync(GPUMapMode.READ);
    check(new (op === 'sort' ? Float32Array : Uint32Array)(readback.getMappedRange()));
    readback.unmap();
  }

  try {
    await timeSubmit(1);
    // Even an empty submit makes the browser wait, so repeat until that wait is a small part.
    const enough = Math.max(SHORTEST_SUBMIT_MS, 10 * (await timeSubmit(0)));
    let repeats = 1;
    while (repeats < MOST_REPEATS && (await timeSubmit(repeats)) < enough) repeats *= 2;
    await checkOutput();
    const samples: number[] = [];
    while (samples.length < 3) {
      samples.push((await timeSubmit(repeats)) / repeats);
      await checkOutput();
    }
    return median(samples);
  } finally {
    for (const resource of [job, keys, out, readback]) resource.destroy();
  }
}

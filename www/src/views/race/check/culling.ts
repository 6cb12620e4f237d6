import type { Sorter } from 'wgsort';
import { OUT_OF_SIGHT } from './sample.ts';

/** Integers are depths of 16 bits. */
type Depths = Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>;

/** Of the first `filled` slots, those in sight, from far to near, as a renderer's job gives them. */
export async function cullOnGpu(sorter: Sorter, depths: Depths, filled: number) {
  const job = await sorter.prepare({
    op: 'argsort',
    ...(depths instanceof Float32Array ? { dtype: 'f32' } : { dtype: 'u32', keyBits: 16 }),
    shape: [depths.length],
    descending: true,
    cull: true,
  });
  const { device } = sorter;
  if (!device) throw new Error('The device was lost.');
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const bytes = depths.byteLength;
  const keys = device.createBuffer({ size: bytes, usage: STORAGE | COPY_DST });
  const count = device.createBuffer({ size: 4, usage: STORAGE | COPY_DST });
  // The order, and then how much of it is in use.
  const out = device.createBuffer({ size: bytes + 4, usage: STORAGE | COPY_SRC });
  const readback = device.createBuffer({ size: out.size, usage: MAP_READ | COPY_DST });
  try {
    device.queue.writeBuffer(keys, 0, depths);
    device.queue.writeBuffer(count, 0, Uint32Array.of(filled));
    const encoder = device.createCommandEncoder();
    job.encode(encoder, {
      keys,
      out,
      visible: { buffer: out, offset: bytes },
      ...(filled < depths.length && { count }),
    });
    encoder.copyBufferToBuffer(out, 0, readback, 0, out.size);
    device.queue.submit([encoder.finish()]);
    await readback.mapAsync(GPUMapMode.READ);
    const words = new Uint32Array(readback.getMappedRange());
    return words.slice(0, words[depths.length]);
  } finally {
    for (const resource of [job, keys, count, out, readback]) resource.destroy();
  }
}

export async function cullOnCpu(sorter: Sorter, depths: Depths, filled: number) {
  const order = await sorter.argsort(depths.subarray(0, filled), {
    descending: true,
    backend: 'cpu',
  });
  return order.filter((slot) => !Number.isNaN(depths[slot]) && depths[slot] !== OUT_OF_SIGHT);
}

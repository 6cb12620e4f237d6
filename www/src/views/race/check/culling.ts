import type { Sorter } from 'wgsort';

/** The slots of the depths that are not NaN, from far to near, as a renderer's job gives them. */
export async function cullOnGpu(sorter: Sorter, depths: Float32Array<ArrayBuffer>) {
  const shape = [depths.length];
  const job = await sorter.prepare({
    op: 'argsort',
    dtype: 'f32',
    shape,
    descending: true,
    cull: true,
  });
  const { device } = sorter;
  if (!device) throw new Error('The device was lost.');
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const bytes = depths.byteLength;
  const keys = device.createBuffer({ size: bytes, usage: STORAGE | COPY_DST });
  // The order, and then how much of it is in use.
  const out = device.createBuffer({ size: bytes + 4, usage: STORAGE | COPY_SRC });
  const readback = device.createBuffer({ size: out.size, usage: MAP_READ | COPY_DST });
  try {
    device.queue.writeBuffer(keys, 0, depths);
    const encoder = device.createCommandEncoder();
    job.encode(encoder, { keys, out, visible: { buffer: out, offset: bytes } });
    encoder.copyBufferToBuffer(out, 0, readback, 0, out.size);
    device.queue.submit([encoder.finish()]);
    await readback.mapAsync(GPUMapMode.READ);
    const words = new Uint32Array(readback.getMappedRange());
    return words.slice(0, words[depths.length]);
  } finally {
    for (const resource of [job, keys, out, readback]) resource.destroy();
  }
}

export async function cullOnCpu(sorter: Sorter, depths: Float32Array) {
  const order = await sorter.argsort(depths, { descending: true, backend: 'cpu' });
  return order.filter((slot) => !Number.isNaN(depths[slot]));
}

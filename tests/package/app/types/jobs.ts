import { createSorter } from 'wgsort';

declare const device: GPUDevice;
declare const buffer: GPUBuffer;

const sorter = await createSorter({ device });
export const same: GPUDevice | null = sorter.device;

const job = await sorter.prepare({ op: 'sortByKey', dtype: 'f32', shape: [4] });
const pairs = { keys: buffer, values: { buffer, offset: 256 } };
job.encode(device.createCommandEncoder(), { ...pairs, out: pairs });

// @ts-expect-error: sortByKey needs values
job.encode(device.createCommandEncoder(), { keys: buffer, out: pairs });
// @ts-expect-error: a buffer is no device
await createSorter({ device: buffer });

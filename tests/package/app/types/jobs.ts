import { createSorter, type Job, type Spec } from 'wgsort';

declare const device: GPUDevice;
declare const buffer: GPUBuffer;

const sorter = await createSorter({ device });
export const same: GPUDevice | null = sorter.device;

const job = await sorter.prepare({ op: 'sortByKey', dtype: 'f32', shape: [4] });
const pairs = { keys: buffer, values: { buffer, offset: 256 } };
job.encode(device.createCommandEncoder(), { ...pairs, out: pairs });

const culling = await sorter.prepare({ op: 'argsort', dtype: 'f32', shape: [4], cull: true });
const visible = { buffer, offset: 4 };
culling.encode(device.createCommandEncoder(), { keys: buffer, out: buffer, visible });
// @ts-expect-error: only the sorts cull
await sorter.prepare({ op: 'topk', k: 1, dtype: 'f32', shape: [4], cull: true });

// @ts-expect-error: sortByKey needs values
job.encode(device.createCommandEncoder(), { keys: buffer, out: pairs });

const spec = {
  op: 'searchsorted',
  dtype: 'u32',
  shape: [4],
  needles: 2,
  side: 'right',
} satisfies Spec;
const search: Job<'searchsorted'> = await sorter.prepare(spec);
const encoder = device.createCommandEncoder();
search.encode(encoder, {
  keys: buffer,
  needles: { buffer, offset: 256 },
  out: buffer,
  count: buffer,
});
export const dispatches: number = sorter.explain(spec).dispatches;

// @ts-expect-error: a search needs needles
search.encode(encoder, { keys: buffer, out: buffer });
// @ts-expect-error: its spec says how many
await sorter.prepare({ op: 'searchsorted', dtype: 'u32', shape: [4] });
// @ts-expect-error: only a search has needles
job.encode(encoder, { ...pairs, needles: buffer, out: pairs });

{
  using kept = await sorter.keep(['b', 'a']);
  await sorter.sort(kept);
}

// @ts-expect-error: a buffer is no device
await createSorter({ device: buffer });

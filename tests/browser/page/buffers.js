// Running prepared jobs on buffers, as an app would.

import { dtypeOf } from '../../support/patterns.js';
import { describeCall, reference } from '../../support/reference.js';
import { assert, assertResult, assertSame } from './assert.js';
import { blankLike, mapArrays } from './calls.js';

export const FILLER = 0xa5;
/** Bytes of filler after each array, which show a write past its end. */
const GUARD_BYTES = 256;

export function bytesOf(array) {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

/** A buffer with no usage but `STORAGE`, holding the array and then filler. */
export function upload(device, array) {
  const size = Math.ceil(array.byteLength / 4) * 4 + GUARD_BYTES;
  const buffer = device.createBuffer({
    size,
    usage: GPUBufferUsage.STORAGE,
    mappedAtCreation: true,
  });
  new Uint8Array(buffer.getMappedRange()).fill(FILLER).set(bytesOf(array));
  buffer.unmap();
  return buffer;
}

export function submit(device, record) {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
}

const COPY_KERNEL = `
  @group(0) @binding(0) var<storage> source: array<u32>;
  @group(0) @binding(1) var<storage, read_write> copy: array<u32>;
  @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
    for (var at = id.x; at < arrayLength(&source); at += 64u) { copy[at] = source[at]; }
  }`;

/** Reads through a kernel, since these buffers cannot be the source of a copy. */
export async function download(device, buffer) {
  const { size } = buffer;
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const copy = device.createBuffer({ size, usage: STORAGE | COPY_SRC });
  const staging = device.createBuffer({ size, usage: COPY_DST | MAP_READ });
  const module = device.createShaderModule({ code: COPY_KERNEL });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const entries = [buffer, copy].map((buffer, binding) => ({ binding, resource: { buffer } }));
  submit(device, (encoder) => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
    );
    pass.dispatchWorkgroups(1);
    pass.end();
    encoder.copyBufferToBuffer(copy, 0, staging, 0, size);
  });
  await staging.mapAsync(GPUMapMode.READ);
  const bytes = new Uint8Array(staging.getMappedRange().slice());
  copy.destroy();
  staging.destroy();
  return bytes;
}

/** Reads back an array like `like`, and checks that the filler after it is whole. */
export async function readArray(device, buffer, like, what) {
  const bytes = await download(device, buffer);
  const stray = bytes.subarray(like.byteLength).findIndex((byte) => byte !== FILLER);
  assert(stray < 0, `${what}: byte ${stray} past the end was written`);
  return new like.constructor(bytes.buffer, 0, like.length);
}

export async function assertHolds(device, buffers, expected, call) {
  const read = (buffer, like) => readArray(device, buffer, like, describeCall(call));
  if (ArrayBuffer.isView(expected))
    return assertResult(call, await read(buffers, expected), expected);
  for (const name in expected)
    assertResult(call, await read(buffers[name], expected[name]), expected[name]);
}

/** The spec of a call for `prepare` and `explain`. */
export function specOf({ op, keys, values, k, kth, options: { offsets, ...options } = {} }) {
  const valueDtype = values && dtypeOf(values);
  const segments = offsets && offsets.length - 1;
  return {
    op,
    dtype: dtypeOf(keys),
    shape: [keys.length],
    k,
    kth,
    valueDtype,
    segments,
    ...options,
  };
}

/** The buffers of a call for `encode`. In place, each output that can be is its input. */
export function buffersOf(device, call, expected, { inPlace = false } = {}) {
  const given = (array) => array && upload(device, array);
  const [keys, values, offsets] = [call.keys, call.values, call.options?.offsets].map(given);
  const replaced = {
    sort: { undefined: keys },
    sortWithIndices: { values: keys },
    sortByKey: { keys, values },
  };
  const out = mapArrays(
    blankLike(expected),
    (blank, name) => (inPlace && replaced[call.op]?.[name]) || given(blank),
  );
  return { keys, values, offsets, out };
}

/** Runs a call as a job, and checks its result and that nothing else was written. */
export async function checkJob(sorter, call, { inPlace = false } = {}) {
  const { device } = sorter;
  const expected = reference(call);
  const buffers = buffersOf(device, call, expected, { inPlace });
  const job = await sorter.prepare(specOf(call));
  submit(device, (encoder) => job.encode(encoder, buffers));
  job.destroy();
  await assertHolds(device, buffers.out, expected, call);
  if (inPlace) return;
  const what = `the keys of ${describeCall(call)}`;
  assertSame(await readArray(device, buffers.keys, call.keys, what), call.keys, what);
}

// A renderer whose points all have one depth, many to a pixel. Each pixel keeps the last point drawn.

import { submit } from './buffers.js';

const SIDE = 16;
const ROW_WORDS = 64;

const CODE = `
  @group(0) @binding(0) var<storage, read_write> depths: array<u32>;

  @compute @workgroup_size(64) fn measure(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&depths) {
      depths[id.x] = select(bitcast<u32>(2.5f), 0xffffffffu, id.x % 3 == 0);
    }
  }

  struct Point {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) id: u32,
  }

  @vertex fn place(@location(0) id: u32) -> Point {
    let pixel = vec2f(vec2u(id, id / ${SIDE}) % ${SIDE}) + 0.5;
    return Point(vec4f((pixel * 2 / ${SIDE} - 1) * vec2f(1, -1), 0, 1), id);
  }

  @fragment fn shade(point: Point) -> @location(0) u32 { return point.id; }`;

export async function flatScene(sorter, points) {
  const { device } = sorter;
  const spec = { op: 'argsort', dtype: 'f32', shape: [points], descending: true, cull: true };
  const job = await sorter.prepare(spec);
  const { STORAGE, VERTEX, INDIRECT, COPY_DST, MAP_READ } = GPUBufferUsage;
  const depths = device.createBuffer({ size: 4 * points, usage: STORAGE });
  const order = device.createBuffer({ size: 4 * points, usage: STORAGE | VERTEX });
  const drawArgs = device.createBuffer({ size: 16, usage: STORAGE | INDIRECT | COPY_DST });
  const readback = device.createBuffer({ size: 4 * ROW_WORDS * SIDE, usage: COPY_DST | MAP_READ });
  device.queue.writeBuffer(drawArgs, 0, Uint32Array.of(1, 0, 0, 0));
  const [format, size] = ['r32uint', [SIDE, SIDE]];
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const texture = device.createTexture({ format, size, usage });

  const module = device.createShaderModule({ code: CODE });
  const measure = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const attributes = [{ shaderLocation: 0, offset: 0, format: 'uint32' }];
  const paint = device.createRenderPipeline({
    layout: 'auto',
    primitive: { topology: 'point-list' },
    vertex: { module, buffers: [{ arrayStride: 4, stepMode: 'instance', attributes }] },
    fragment: { module, targets: [{ format }] },
  });
  const entries = [{ binding: 0, resource: { buffer: depths } }];
  const toDepths = device.createBindGroup({ layout: measure.getBindGroupLayout(0), entries });

  function record(encoder) {
    const measuring = encoder.beginComputePass();
    measuring.setPipeline(measure);
    measuring.setBindGroup(0, toDepths);
    measuring.dispatchWorkgroups(Math.ceil(points / 64));
    measuring.end();
    job.encode(encoder, { keys: depths, out: order, visible: { buffer: drawArgs, offset: 4 } });
    const painting = encoder.beginRenderPass({
      colorAttachments: [{ view: texture.createView(), loadOp: 'clear', storeOp: 'store' }],
    });
    painting.setPipeline(paint);
    painting.setVertexBuffer(0, order);
    painting.drawIndirect(drawArgs, 0);
    painting.end();
    encoder.copyTextureToBuffer(
      { texture },
      { buffer: readback, bytesPerRow: 4 * ROW_WORDS },
      size,
    );
  }

  const expected = new Uint32Array(ROW_WORDS * SIDE);
  for (let id = 0; id < points; id++) {
    if (id % 3 !== 0) expected[(Math.floor(id / SIDE) % SIDE) * ROW_WORDS + (id % SIDE)] = id;
  }

  return {
    /** The pixels, if the points in sight are drawn in the order of their slots. */
    expected,
    async draw() {
      submit(device, record);
      await readback.mapAsync(GPUMapMode.READ);
      const pixels = new Uint32Array(readback.getMappedRange().slice());
      readback.unmap();
      return pixels;
    },
    destroy() {
      for (const resource of [job, depths, order, drawArgs, readback, texture]) resource.destroy();
    },
  };
}

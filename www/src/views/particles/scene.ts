import type { Sorter } from 'wgsort';
import { makeKnot, POINT_BYTES } from './knot.ts';
import code from './points.wgsl?raw';

export interface Camera {
  yaw: number;
  pitch: number;
}

export interface Scene {
  count: number;
  draw(target: GPUTexture, camera: Camera, sorted: boolean, cut: boolean): void;
  destroy(): void;
}

const MEASURE_THREADS = 128;
/** The distance from the eye to the middle of the knot. */
const CUT_DEPTH = 3;
const OVER: GPUBlendComponent = { srcFactor: 'one', dstFactor: 'one-minus-src-alpha' };

export async function createScene(
  device: GPUDevice,
  sorter: Sorter,
  count: number,
): Promise<Scene> {
  const module = device.createShaderModule({ code });
  const format = navigator.gpu.getPreferredCanvasFormat();
  const [job, measure, render] = await Promise.all([
    sorter.prepare({ op: 'argsort', dtype: 'f32', shape: [count], descending: true, cull: true }),
    device.createComputePipelineAsync({ layout: 'auto', compute: { module } }),
    device.createRenderPipelineAsync({
      layout: 'auto',
      vertex: { module },
      fragment: { module, targets: [{ format, blend: { color: OVER, alpha: OVER } }] },
    }),
  ]);

  const { STORAGE, UNIFORM, COPY_DST } = GPUBufferUsage;
  const allocate = (label: string, size: number, usage: number = STORAGE) =>
    device.createBuffer({ label, size, usage });
  const camera = allocate('camera', 24, UNIFORM | COPY_DST);
  const points = allocate('points', count * POINT_BYTES, STORAGE | COPY_DST);
  const depths = allocate('depths', count * 4);
  const order = allocate('order', count * 4);
  const visible = allocate('visible', 4);
  device.queue.writeBuffer(points, 0, makeKnot(count));

  const bind = (pipeline: GPUPipelineBase, buffers: Record<number, GPUBuffer>) =>
    device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: Object.entries(buffers).map(([at, buffer]) => ({
        binding: +at,
        resource: { buffer },
      })),
    });
  const toDepths = bind(measure, { 0: camera, 1: points, 2: depths });
  const toPixels = bind(render, { 0: camera, 1: points, 3: order, 4: visible });
  // More points are drawn smaller, so that the knot stays about as dense.
  const pointRadius = 0.9 / count ** 0.4;

  function draw(target: GPUTexture, { yaw, pitch }: Camera, sorted: boolean, cut: boolean): void {
    const aspect = target.width / target.height;
    const fields = Float32Array.of(yaw, pitch, aspect, pointRadius, cut ? CUT_DEPTH : 0, +sorted);
    device.queue.writeBuffer(camera, 0, fields);
    const encoder = device.createCommandEncoder();
    if (sorted) {
      const pass = encoder.beginComputePass();
      pass.setPipeline(measure);
      pass.setBindGroup(0, toDepths);
      pass.dispatchWorkgroups(Math.ceil(count / MEASURE_THREADS));
      pass.end();
      job.encode(encoder, { keys: depths, out: order, visible });
    }
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: target.createView(), loadOp: 'clear', storeOp: 'store' }],
    });
    pass.setPipeline(render);
    pass.setBindGroup(0, toPixels);
    pass.draw(3 * count);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  function destroy(): void {
    for (const resource of [job, camera, points, depths, order, visible]) resource.destroy();
  }

  return { count, draw, destroy };
}

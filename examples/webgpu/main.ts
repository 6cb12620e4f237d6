import { createSorter } from 'wgsort';
import code from './discs.wgsl?raw';

const CAPACITY = 3000;

const LOST = 'The GPU was lost, so nothing is being sorted. Reload the page to start again.';
const say = (status: string) => document.querySelector('[role=status]')?.replaceChildren(status);

async function start(): Promise<string> {
  const adapter = await navigator.gpu?.requestAdapter();
  const context = adapter && document.querySelector('canvas')?.getContext('webgpu');
  if (!adapter || !context) return 'This example needs WebGPU, which this browser does not offer.';
  const device = await adapter.requestDevice();
  let isLost = false;
  void device.lost.then(() => {
    isLost = true;
    say(LOST);
  });
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format });

  // Once: compile the kernels and allocate scratch, on our own device.
  const sorter = await createSorter({ device });
  const job = await sorter.prepare({
    op: 'argsort',
    dtype: 'f32',
    shape: [CAPACITY],
    descending: true,
    cull: true,
  });

  const { COPY_DST, INDIRECT, STORAGE, UNIFORM, VERTEX } = GPUBufferUsage;
  const allocate = (label: string, size: number, usage: number) =>
    device.createBuffer({ label, size, usage });
  const angle = allocate('angle', 4, UNIFORM | COPY_DST);
  const drawArgs = allocate('draw args', 16, STORAGE | INDIRECT | COPY_DST);
  const depths = allocate('depths', 4 * CAPACITY, STORAGE);
  const order = allocate('order', 4 * CAPACITY, STORAGE | VERTEX);
  device.queue.writeBuffer(drawArgs, 0, Uint32Array.of(4, 0, 0, 0));

  const stage = { module: device.createShaderModule({ code }), constants: { CAPACITY } };
  const over: GPUBlendComponent = { srcFactor: 'one', dstFactor: 'one-minus-src-alpha' };
  const measure = device.createComputePipeline({ layout: 'auto', compute: stage });
  const paint = device.createRenderPipeline({
    layout: 'auto',
    primitive: { topology: 'triangle-strip' },
    vertex: {
      ...stage,
      buffers: [
        {
          arrayStride: 4,
          stepMode: 'instance',
          attributes: [{ shaderLocation: 0, offset: 0, format: 'uint32' }],
        },
      ],
    },
    fragment: { ...stage, targets: [{ format, blend: { color: over, alpha: over } }] },
  });
  const bind = (pipeline: GPUPipelineBase, buffers: GPUBuffer[]) =>
    device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
    });
  const measureBuffers = bind(measure, [angle, depths]);
  const paintBuffers = bind(paint, [angle]);
  const speed = matchMedia('(prefers-reduced-motion: reduce)').matches ? 0 : 0.0002;

  const frame = (now: number) => {
    if (isLost) return;
    device.queue.writeBuffer(angle, 0, Float32Array.of(speed * now));
    const encoder = device.createCommandEncoder();

    const measuring = encoder.beginComputePass();
    measuring.setPipeline(measure);
    measuring.setBindGroup(0, measureBuffers);
    measuring.dispatchWorkgroups(Math.ceil(CAPACITY / 64));
    measuring.end();

    // Each frame: order the discs that are in sight, and make their number the instance count.
    job.encode(encoder, { keys: depths, out: order, visible: { buffer: drawArgs, offset: 4 } });

    const view = context.getCurrentTexture().createView();
    const painting = encoder.beginRenderPass({
      colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }],
    });
    painting.setPipeline(paint);
    painting.setBindGroup(0, paintBuffers);
    painting.setVertexBuffer(0, order);
    painting.drawIndirect(drawArgs, 0);
    painting.end();

    device.queue.submit([encoder.finish()]);
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
  return isLost ? LOST : `Sorting up to ${CAPACITY} discs in every frame.`;
}

say(await start().catch(String));

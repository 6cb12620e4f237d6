import spinCode from './spin.wgsl';

export type Step = (encoder: GPUCommandEncoder) => void;

export async function requestAdapter(): Promise<GPUAdapter> {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw new Error('this browser gives no WebGPU adapter');
  return adapter;
}

/**
 * A device with subgroups and the adapter's highest limits, or one with neither. A modest one has
 * those limits but for 32 KB of workgroup memory, and no subgroups.
 */
export async function requestDevice(kind: 'best' | 'modest' | 'default'): Promise<GPUDevice> {
  const adapter = await requestAdapter();
  const wanted: GPUFeatureName[] = ['timestamp-query'];
  const requiredLimits: Record<string, number> = {};
  if (kind === 'best') wanted.push('subgroups');
  if (kind !== 'default') {
    for (const name in adapter.limits) requiredLimits[name] = Reflect.get(adapter.limits, name);
  }
  if (kind === 'modest') requiredLimits.maxComputeWorkgroupStorageSize = 32_768;
  const requiredFeatures = wanted.filter((feature) => adapter.features.has(feature));
  return adapter.requestDevice({ requiredFeatures, requiredLimits });
}

const pipelines = new WeakMap<GPUDevice, Map<string, GPUComputePipeline>>();

/** The benchmark's own buffers and kernels on a device, for one measurement. */
export class Rig {
  #cleanups: (() => void)[] = [];

  constructor(readonly device: GPUDevice) {}

  /** Lends a rig to `use`. Work that the device rejects is very fast, so any error is a failure. */
  static async use<T>(device: GPUDevice, use: (rig: Rig) => Promise<T>): Promise<T> {
    const rig = new Rig(device);
    const filters = ['validation', 'out-of-memory', 'internal'] as const;
    for (const filter of filters) device.pushErrorScope(filter);
    const [outcome] = await Promise.allSettled([use(rig)]);
    const errors = await Promise.all(filters.map(() => device.popErrorScope()));
    for (const cleanup of rig.#cleanups) cleanup();
    const error = errors.find(Boolean);
    if (error) throw new Error(error.message);
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  }

  /** Destroys `resource` when the measurement ends. */
  own<T extends { destroy(): void }>(resource: T): T {
    this.#cleanups.push(() => resource.destroy());
    return resource;
  }

  buffer(
    bytes: number,
    usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST,
  ): GPUBuffer {
    return this.own(this.device.createBuffer({ size: Math.ceil(bytes / 16) * 16, usage }));
  }

  upload(words: ArrayLike<number>): GPUBuffer {
    const buffer = this.buffer(4 * words.length);
    this.device.queue.writeBuffer(buffer, 0, Uint32Array.from(words));
    return buffer;
  }

  async download(source: GPUBuffer): Promise<ArrayBuffer> {
    const staging = this.buffer(source.size, GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST);
    this.submit((encoder) => encoder.copyBufferToBuffer(source, 0, staging, 0, source.size));
    await staging.mapAsync(GPUMapMode.READ);
    return staging.getMappedRange().slice(0);
  }

  /** A dispatch of up to `threads` threads. Kernels loop over whatever that leaves. */
  kernel(code: string, buffers: GPUBuffer[], threads: number): Step {
    const { device } = this;
    const compiled = pipelines.get(device) ?? new Map<string, GPUComputePipeline>();
    const pipeline =
      compiled.get(code) ??
      device.createComputePipeline({
        layout: 'auto',
        compute: { module: device.createShaderModule({ code }) },
      });
    pipelines.set(device, compiled.set(code, pipeline));
    const group = device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
    });
    return (encoder) => {
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(Math.min(Math.ceil(threads / 256), 32_768));
      pass.end();
    };
  }

  /** One turn of work that does nothing but keep the card busy. */
  spin(): Step {
    return this.kernel(spinCode, [this.buffer(4)], 2 ** 18);
  }

  submit(step: Step, times = 1): void {
    const encoder = this.device.createCommandEncoder();
    for (let turn = 0; turn < times; turn++) step(encoder);
    this.device.queue.submit([encoder.finish()]);
  }
}

import type { Compile } from './findings.ts';

/**
 * Reports each kernel that `device` compiles from now on. The package tells neither its compile
 * times nor its ranking, but a radix kernel's source names the ranking.
 */
export function watchCompiles(device: GPUDevice, onCompile: (compile: Compile) => void): void {
  const createModule = device.createShaderModule.bind(device);
  const createPipeline = device.createComputePipelineAsync.bind(device);
  const modules = new WeakMap<GPUShaderModule, Pick<Compile, 'start' | 'ranking'>>();

  device.createShaderModule = (descriptor) => {
    const start = performance.now();
    const ranking = descriptor.code.match(/const RANKING_(\w+) = true;/)?.[1].toLowerCase();
    const module = createModule(descriptor);
    modules.set(module, { start, ranking });
    return module;
  };

  device.createComputePipelineAsync = (descriptor) => {
    const { start = performance.now(), ranking } = modules.get(descriptor.compute.module) ?? {};
    const kernel = descriptor.label ?? 'unnamed';
    const ended = (failed: boolean) => () =>
      onCompile({ kernel, start, end: performance.now(), ranking, failed });
    const pipeline = createPipeline(descriptor);
    pipeline.then(ended(false), ended(true));
    return pipeline;
  };
}

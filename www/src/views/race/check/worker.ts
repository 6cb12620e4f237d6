import { createSorter, type Sorter } from 'wgsort';
import { explain } from '../../../shared/explain.ts';
import { CALLS, JOBS } from './calls.ts';
import { watchCompiles } from './compiles.ts';
import { firstDifference } from './difference.ts';
import type { Findings, News, Outcome } from './findings.ts';
import { makeSample, type Sample } from './sample.ts';

const post = (news: News) => postMessage(news);

function describeDevice({ adapterInfo, features, limits }: GPUDevice): string[] {
  // Older browsers have no `adapterInfo`, and only those with subgroups give their sizes.
  const info: Partial<GPUAdapterInfo> = adapterInfo ?? {};
  const names = [info.vendor, info.architecture, info.device].filter(Boolean).join(', ');
  const lanes = `${info.subgroupMinSize} to ${info.subgroupMaxSize} lanes`;
  return [
    `Vendor and model: ${names || 'not given'}`,
    `Subgroups: ${features.has('subgroups') ? lanes : 'none'}`,
    `Limits: ${limits.maxComputeInvocationsPerWorkgroup} invocations and ${limits.maxComputeWorkgroupStorageSize} bytes a workgroup, ${limits.maxStorageBufferBindingSize} bytes a binding`,
  ];
}

async function compare(sorter: Sorter, call: string, sample: Sample): Promise<Outcome> {
  let ms = 0;
  const outcome = (verdict: Outcome['verdict'], detail = '') => ({
    call,
    size: sample.size,
    verdict,
    ms,
    detail,
  });
  try {
    const { gpuCalls } = sorter.stats();
    const start = performance.now();
    const onGpu = await CALLS[call](sorter, sample, { backend: 'gpu' });
    ms = performance.now() - start;
    const usedGpu = call in JOBS || sorter.stats().gpuCalls > gpuCalls;
    const onCpu = await CALLS[call](sorter, sample, { backend: 'cpu' });
    const difference = firstDifference(onGpu, onCpu);
    if (difference) return outcome('differs', `result${difference}`);
    return outcome(usedGpu ? 'same' : 'cpu');
  } catch (error) {
    return outcome('failed', explain(error));
  }
}

async function check({ sizes, calls }: Findings): Promise<void> {
  // The sorter requests its own device, as it does for most apps, and replaces one that is lost.
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const device = await requestDevice.call(this, descriptor);
    watchCompiles(device, (compile) => post({ compile }));
    post({ adapter: describeDevice(device) });
    return device;
  };
  const sorter = await createSorter({ backend: 'gpu' });
  for (const size of sizes) {
    const sample = makeSample(size);
    for (const call of calls) post({ outcome: await compare(sorter, call, sample) });
  }
}

addEventListener('message', ({ data }: MessageEvent<Findings>) => {
  if (!navigator.gpu) return post({ interruption: 'This browser has no WebGPU in workers.' });
  check(data).catch((error) => post({ interruption: explain(error) }));
});

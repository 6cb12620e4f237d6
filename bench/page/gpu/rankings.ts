// Sorters that are led to one of radix sort's rankings, whatever the adapter really is.

import { lengthOf, type Ranking, SURELY_RADIX, type Work } from '../../measure.js';
import { importWgsort } from '../library.js';
import { requestDevice, type Step } from './rig.js';

export const NO_BALLOTS = 'this adapter has no subgroups';

/** The package goes by the adapter's name, and gives arrival to NVIDIA alone. */
function poseAs(device: GPUDevice, vendor: string): void {
  // These stay: taken for hardware, a software adapter would compile for minutes.
  const { isFallbackAdapter, subgroupMinSize, subgroupMaxSize } = device.adapterInfo;
  const value = { vendor, isFallbackAdapter, subgroupMinSize, subgroupMaxSize };
  Object.defineProperty(device, 'adapterInfo', { value });
}

function rankingIn(code: string): string | undefined {
  return code.match(/const RANKING_(\w+) = true;/)?.[1]?.toLowerCase();
}

/** Keeps the WGSL of every module and pipeline that `device` makes. */
function watchSources(device: GPUDevice) {
  const sources = new WeakMap<GPUShaderModule | GPUComputePipeline, string | undefined>();
  const createModule = device.createShaderModule.bind(device);
  const createPipeline = device.createComputePipelineAsync.bind(device);
  device.createShaderModule = (descriptor) => {
    const module = createModule(descriptor);
    sources.set(module, descriptor.code);
    return module;
  };
  device.createComputePipelineAsync = async (descriptor) => {
    const pipeline = await createPipeline(descriptor);
    sources.set(pipeline, sources.get(descriptor.compute.module));
    return pipeline;
  };
  return sources;
}

/** Records `step` once more, only to see what it dispatches. */
function pipelinesOf(device: GPUDevice, step: Step): GPUComputePipeline[] {
  const pipelines: GPUComputePipeline[] = [];
  const encoder = device.createCommandEncoder();
  const begin = encoder.beginComputePass.bind(encoder);
  encoder.beginComputePass = (descriptor) => {
    const pass = begin(descriptor);
    const set = pass.setPipeline.bind(pass);
    pass.setPipeline = (pipeline) => {
      pipelines.push(pipeline);
      return set(pipeline);
    };
    return pass;
  };
  step(encoder);
  return pipelines;
}

/** A sorter that gets nothing that is NVIDIA's alone. */
export async function foreignGuest() {
  const [{ createSorter }, device] = await Promise.all([importWgsort(), requestDevice('modest')]);
  poseAs(device, 'another vendor');
  return { device, sorter: await createSorter({ device, backend: 'gpu', subgroups: false }) };
}

/** A sorter on a new device with the adapter's highest limits. */
export async function rankedGuest(ranking: Ranking) {
  const [{ createSorter }, device] = await Promise.all([importWgsort(), requestDevice('best')]);
  poseAs(device, ranking === 'arrival' ? 'nvidia' : 'another vendor');
  const sources = watchSources(device);
  const subgroups = ranking !== 'masks';
  return {
    device,
    sorter: await createSorter({ device, backend: 'gpu', subgroups }),
    isPossible: ranking !== 'ballots' || device.features.has('subgroups'),
    /** A ranking that fails its self-check gives way to masks, and the results are still right. */
    checkRanking(work: Work, step: Step): void {
      const codes = pipelinesOf(device, step).map((pipeline) => sources.get(pipeline) ?? '');
      const found = [...new Set(codes.flatMap((code) => rankingIn(code) ?? []))].join(' and ');
      const mayLackRanking = !work.radix && lengthOf(work) < SURELY_RADIX;
      if (found !== ranking && (found || !mayLackRanking)) {
        throw new Error(`the job ranks by ${found || 'no known method'}, not by ${ranking}`);
      }
    },
  };
}

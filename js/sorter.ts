import type { Calls } from './calls.js';
import type { Explanation, Job, Spec, Stage, TraceSpec } from './jobs.js';
import type { Abortable, Backend, TypedArray } from './options.js';
import type { Disposing, Gpu, GpuDevice } from './platform.js';

/** The options of `createSorter`. */
export interface SorterOptions extends Abortable {
  /** The app's own device. The sorter never destroys it, and leaves its handlers alone. */
  device?: GpuDevice | undefined;
  /** Takes the place of `navigator.gpu`, as in Node with the `webgpu` package. */
  gpu?: Gpu | undefined;
  /** The default for the sorter's calls. With `'gpu'`, `createSorter` rejects if there is none. */
  backend?: Backend | undefined;
  /** `false` forces the kernels that need no subgroups. */
  subgroups?: boolean | undefined;
}

/** What a sorter runs on. */
export interface SorterInfo {
  /** The adapter's name, or `null` without a device. */
  adapter: string | null;
  /** Whether the device has subgroups and kernels may use them. NVIDIA's kernels use none. */
  subgroups: boolean;
  /** Why `'auto'` calls cannot use the GPU, or `null`. */
  fallbackReason: string | null;
}

/** What a sorter has done and holds. */
export interface SorterStats {
  /** Calls that finished on the GPU. */
  gpuCalls: number;
  /** Calls that finished on the CPU. */
  cpuCalls: number;
  /** GPU memory held now, that of jobs and kept columns included. */
  gpuBytes: number;
}

interface SorterMembers extends Calls {
  /** The device in use, or `null`. A sorter that owns its device replaces it after a loss. */
  readonly device: GpuDevice | null;
  readonly info: SorterInfo;
  stats(): SorterStats;
  /**
   * Compiles and allocates a job for data that stays on the GPU.
   *
   * @example
   * const job = await sorter.prepare({ op: 'argsort', dtype: 'f32', shape: [1_000_000] });
   * job.encode(encoder, { keys: depths, out: order });
   */
  prepare<Op extends Spec['op']>(spec: Spec & { op: Op }, options?: Abortable): Promise<Job<Op>>;
  /** Describes the GPU plan for a spec, and runs nothing. */
  explain(spec: Spec): Explanation;
  /** Runs on the GPU and yields the real arrangement after each stage, for pictures and debugging. */
  trace(keys: TypedArray, spec: TraceSpec): AsyncIterable<Stage>;
  /** Releases idle memory, on the GPU and the CPU. */
  trim(): void;
  /** Releases everything. Calls in flight and later ones reject with `'destroyed'`. */
  destroy(): void;
}

/** The calls as methods, with a device, memory and settings of their own. */
export type Sorter = SorterMembers & Disposing;

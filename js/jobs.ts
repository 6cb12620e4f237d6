import type { DType, Layout, Numbers, Order, Sided, SortOrder, TopkOrder } from './options.js';
import type { GpuBuffer, GpuCommandEncoder } from './platform.js';

type Sort =
  | (SortOrder & { op: 'sort' | 'argsort' | 'sortWithIndices' })
  | (SortOrder & {
      op: 'sortByKey';
      /** The type of the values. Only its width matters. Default `'u32'`. */
      valueDtype?: DType | undefined;
    });

interface Culling {
  /**
   * For one flat row of `'f32'` or `'u32'`: leaves out each key that is NaN, or has every bit set.
   * The others fill the start of `out`, and `encode` writes their number to `visible`.
   */
  cull?: boolean | undefined;
}

type Selection =
  | (Order & { op: 'partition' | 'argpartition'; kth: number })
  | (TopkOrder & { op: 'topk'; k: number });

type Search = Order &
  Sided & {
    op: 'searchsorted';
    /** How many needles there are, of the keys' `dtype`. */
    needles: number;
  };

/** The work of a job: a call's name and options, with the type and shape of its keys. */
export type Spec = (Search | (((Sort & Culling) | Selection) & Rows)) & {
  dtype: DType;
  /** Row-major dimensions, or `[length]` with `segments` and for a search. */
  shape: Numbers;
};

interface Rows {
  /** The axis to work along. A negative one counts from the end. Default `-1`. */
  axis?: number | undefined;
  /** The number of ragged rows. Their bounds go to `encode` as `offsets`. */
  segments?: number | undefined;
}

/** A `Spec` that may leave out what the keys tell, and that gives ragged rows as `offsets`. */
export type TraceSpec = (Sort | Selection) & Layout;

/** A buffer with `STORAGE` usage, from its start or from an `offset` in bytes. */
export type BufferRange = GpuBuffer | { buffer: GpuBuffer; offset?: number | undefined };

interface CommonBuffers {
  /** The keys, packed as in a typed array. Offsets of arrays are multiples of 256. */
  keys: BufferRange;
  /** For a spec with `segments`: the `segments + 1` bounds of the rows, as u32s. */
  offsets?: BufferRange | undefined;
  /**
   * For one flat row: a u32, read on the GPU, that says how many keys take part. It is clamped to
   * the prepared length. Its offset is a multiple of 4.
   */
  count?: BufferRange | undefined;
  /**
   * Required with `cull`: a u32 that receives the number of keys that are left, such as the instance
   * count of an indirect draw. Its offset is a multiple of 4, and it may not be `count`.
   */
  visible?: BufferRange | undefined;
}

/** What `encode` reads and writes. In a sort, an output may be exactly the input it replaces. */
export type JobBuffers<Op extends Spec['op'] = Spec['op']> = CommonBuffers &
  (Op extends 'sortByKey'
    ? { values: BufferRange; out: { keys: BufferRange; values: BufferRange } }
    : Op extends 'sortWithIndices' | 'topk'
      ? { out: { values: BufferRange; indices: BufferRange } }
      : Op extends 'searchsorted'
        ? { needles: BufferRange; offsets?: undefined; out: BufferRange }
        : { out: BufferRange });

/** Compiled and allocated work that can be recorded any number of times. */
export interface Job<Op extends Spec['op'] = Spec['op']> {
  /**
   * Records the work as one compute pass. It does not submit, wait or read back. Misuse throws
   * before anything is recorded.
   */
  encode(encoder: GpuCommandEncoder, buffers: JobBuffers<Op>): void;
  /** Releases the job's memory. Call it once the last recording is submitted. */
  destroy(): void;
}

/** The plan that the GPU would run. */
export interface Explanation {
  algorithm: string;
  dispatches: number;
  /** GPU memory needed beyond the inputs and outputs. */
  scratchBytes: number;
}

/** The arrangement after one stage of a GPU sort or selection. */
export interface Stage {
  label: string;
  /** For each place, the position in its input row of the key that is there now. */
  indices: Uint32Array;
}

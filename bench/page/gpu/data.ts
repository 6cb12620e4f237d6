// Making inputs and checking results without leaving the GPU.

import { KEY_BYTES, lengthOf, PATTERNS, type Work } from '../../measure.js';
import checkCode from './check.wgsl';
import fillCode from './fill.wgsl';
import type { Rig } from './rig.js';

const ORDERS = ['ascending', 'largest', 'split', 'unchanged'] as const;

const isFloat = ({ dtype }: Work) => Number(dtype.includes('f'));

function fill(rig: Rig, buffer: GPUBuffer, settings: number[]): GPUBuffer {
  rig.submit(rig.kernel(fillCode, [rig.upload(settings), buffer], buffer.size / 4));
  return buffer;
}

export function keyBytes(work: Work): number {
  return lengthOf(work) * KEY_BYTES[work.dtype];
}

export function makeKeys(rig: Rig, work: Work, buffer = rig.buffer(keyBytes(work))): GPUBuffer {
  const pattern = PATTERNS.indexOf(work.pattern ?? 'random');
  return fill(rig, buffer, [pattern, KEY_BYTES[work.dtype], isFloat(work), lengthOf(work)]);
}

/** 0, 1, 2 and so on. */
export function makePositions(rig: Rig, length: number): GPUBuffer {
  return fill(rig, rig.buffer(4 * length), [PATTERNS.length, 4, 0, length]);
}

/** How many keys take part. */
export function countOf(work: Work): number {
  return Math.ceil(lengthOf(work) * (work.share ?? 1));
}

export interface Outcome {
  keys: GPUBuffer;
  indices: GPUBuffer;
  resultKeys?: GPUBuffer;
  /** Indices count from the start of the data, not of their row. */
  indicesAreFlat?: boolean;
  ragged?: { offsets: GPUBuffer; rows: number };
  order?: (typeof ORDERS)[number];
}

function orderOf({ op }: Work): (typeof ORDERS)[number] {
  if (op === 'topk') return 'largest';
  return op.endsWith('partition') ? 'split' : 'ascending';
}

/** Throws unless `outcome` is exactly what `work` must give. */
export async function check(rig: Rig, work: Work, outcome: Outcome): Promise<void> {
  const { keys, indices, resultKeys, indicesAreFlat, ragged, order = orderOf(work) } = outcome;
  const total = countOf(work);
  const [rows, columns = total] = work.shape;
  const rowLength = work.axis === 0 ? rows : columns;
  // In the order of `Check` in the shader.
  const settings = rig.upload(
    [
      ORDERS.indexOf(order),
      KEY_BYTES[work.dtype],
      isFloat(work),
      !work.dtype.startsWith('u'),
      total,
      rowLength,
      order === 'largest' ? work.k : rowLength,
      work.axis === 0 ? columns : 1,
      ragged?.rows,
      work.k,
      resultKeys !== undefined,
      indicesAreFlat,
    ].map((setting) => Number(setting ?? 0)),
  );
  const right = rig.buffer(4);
  const [results, offsets] = [resultKeys ?? rig.buffer(4), ragged?.offsets ?? rig.buffer(4)];
  const buffers = [settings, keys, results, indices, offsets, right];
  rig.submit(rig.kernel(checkCode, buffers, Math.min(total, 2 ** 19)));
  const [found = 0] = new Uint32Array(await rig.download(right));
  if (found !== total) throw new Error(`wrong output at ${total - found} of ${total} places`);
}

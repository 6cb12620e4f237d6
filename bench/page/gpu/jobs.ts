// Prepared jobs, and the baselines that run on the same device.

import type { JobBuffers, Sorter, Spec } from 'wgsort';
import { raggedOffsets, randomFloats } from '../../inputs.js';
import {
  KEY_BYTES,
  keyOf,
  lengthOf,
  type Measure,
  type Ranking,
  type Result,
  type Work,
} from '../../measure.js';
import { areEqual } from '../checks.js';
import { importWgsort, lazy } from '../library.js';
import copyCode from './copy.wgsl';
import { cullingSubject } from './culling.js';
import { check, countOf, keyBytes, makeKeys, makePositions } from './data.js';
import { foreignGuest, NO_BALLOTS, rankedGuest } from './rankings.js';
import { Rig, requestDevice, type Step } from './rig.js';
import tagCode from './tag.wgsl';
import { recording, type Subject, timeOnGpu } from './timing.js';

type Winners = Record<'values' | 'indices', GPUBuffer>;

/** How many jobs compile at once. Each holds its scratch meanwhile. */
const COMPILING = 8;

async function guest(kind: 'best' | 'default') {
  const [{ createSorter }, device] = await Promise.all([importWgsort(), requestDevice(kind)]);
  // Without this, an NVIDIA card would not run the kernels that Firefox and Safari get.
  const subgroups = kind === 'best';
  return { device, sorter: await createSorter({ device, backend: 'gpu', subgroups }) };
}

const best = lazy(() => guest('best'));
const portable = lazy(() => guest('default'));
const foreign = lazy(foreignGuest);
const ranked = {
  arrival: lazy(() => rankedGuest('arrival')),
  ballots: lazy(() => rankedGuest('ballots')),
  masks: lazy(() => rankedGuest('masks')),
};

function guestFor({ by, ranking }: Measure) {
  if (ranking) return ranked[ranking]();
  if (by === 'another vendor') return foreign();
  return by === 'no subgroups' ? portable() : best();
}

export function specOf(work: Work & { by?: string }): Spec {
  const { op, dtype, shape, axis, k, sorted, keyBits, ragged, by } = work;
  const named = ['bitonic', 'merge', 'radix', 'sample'].find((name) => name === by);
  const algorithm = work.radix ? 'radix' : named;
  const segments = ragged && raggedOffsets(work).length - 1;
  const rank = op === 'topk' ? { k, sorted } : { kth: k };
  return { op, dtype, shape, axis, segments, keyBits, algorithm, ...rank } as Spec;
}

const searchSpecOf = ({ dtype, shape }: Work): Spec => ({
  op: 'searchsorted',
  dtype,
  shape,
  needles: shape[0],
});

/** Our job on `work`, with inputs made and outputs allocated. */
export async function jobSubject(rig: Rig, sorter: Sorter, work: Work) {
  const { op, shape, k = 0 } = work;
  const length = lengthOf(work);
  const resultLength = op === 'topk' ? (shape.length === 1 ? 1 : shape[0]) * k : length;
  const spec = specOf(work);
  const job = rig.own(await sorter.prepare(spec));
  const offsets = work.ragged && rig.upload(raggedOffsets(work));
  const count = work.share ? rig.upload([countOf(work)]) : undefined;
  const inputs = { keys: makeKeys(rig, work), offsets, count };

  const indices = rig.buffer(4 * resultLength);
  const resultKeys = op.startsWith('arg')
    ? undefined
    : rig.buffer(resultLength * KEY_BYTES[work.dtype]);
  const keysOnly = op === 'sort' || op === 'partition';
  let rest: object = { out: resultKeys ?? indices };
  if (op === 'sortByKey') {
    rest = { values: makePositions(rig, length), out: { keys: resultKeys, values: indices } };
  } else if (resultKeys && !keysOnly) {
    rest = { out: { values: resultKeys, indices } };
  }
  const buffers = { ...inputs, ...rest } as JobBuffers;
  const encode: Step = (encoder) => job.encode(encoder, buffers);

  return {
    encode,
    call: recording(encode),
    outputs: resultKeys ? [resultKeys, indices] : [indices],
    async check() {
      if (work.sorted === false && resultKeys) {
        return checkUnsorted(rig, sorter, work, inputs.keys, { values: resultKeys, indices });
      }
      // Keys alone cannot be checked in one pass. Indices can, and then vouch for the keys.
      if (keysOnly) {
        const witness = rig.own(await sorter.prepare(specOf(witnessOf(work))));
        rig.submit((encoder) => witness.encode(encoder, { ...inputs, out: indices }));
      }
      const ragged = offsets && { offsets, rows: raggedOffsets(work).length - 1 };
      const indicesAreFlat = op === 'sortByKey';
      await check(rig, work, { keys: inputs.keys, indices, resultKeys, ragged, indicesAreFlat });
    },
  };
}

/** Checks a flat top-k of 32-bit keys in input order, by the sorted one, which `check` vouches for. */
async function checkUnsorted(
  rig: Rig,
  sorter: Sorter,
  work: Work,
  keys: GPUBuffer,
  found: Winners,
) {
  const out = { values: rig.buffer(found.values.size), indices: rig.buffer(found.indices.size) };
  const witness = rig.own(await sorter.prepare(specOf(witnessOf(work))));
  rig.submit((encoder) => witness.encode(encoder, { keys, out }));
  await check(rig, work, { keys, indices: out.indices, resultKeys: out.values });

  const read = async (buffer: GPUBuffer) => new Uint32Array(await rig.download(buffer), 0, work.k);
  const [winners, places] = await Promise.all([read(out.values), read(out.indices)]);
  const [values, indices] = await Promise.all([read(found.values), read(found.indices)]);
  const expected = indices.map((index) => winners[places.indexOf(index)] as number);
  if (!areEqual(indices, places.toSorted()) || !areEqual(values, expected)) {
    throw new Error('wrong output');
  }
}

/** As many needles as keys, in no order. */
async function searchSubject(rig: Rig, sorter: Sorter, work: Work): Promise<Subject> {
  const length = lengthOf(work);
  const [keys, needles] = [randomFloats(length).sort(), randomFloats(length, 2)];
  const job = rig.own(await sorter.prepare(searchSpecOf(work)));
  const buffers = {
    keys: rig.upload(new Uint32Array(keys.buffer)),
    needles: rig.upload(new Uint32Array(needles.buffer)),
    out: rig.buffer(4 * length),
  };
  return {
    call: recording((encoder) => job.encode(encoder, buffers)),
    outputs: [buffers.out],
    async check() {
      const places = new Uint32Array(await rig.download(buffers.out));
      const isRight = needles.every((needle, at) => {
        const place = places[at] as number;
        const [before = -Infinity, next = Infinity] = [keys[place - 1], keys[place]];
        return place <= length && before < needle && needle <= next;
      });
      if (!isRight) throw new Error('wrong output');
    },
  };
}

function witnessOf(work: Work): Work {
  if (work.op === 'topk') return { ...work, sorted: undefined };
  return { ...work, op: work.op === 'sort' || work.op === 'partition' ? `arg${work.op}` : work.op };
}

function copySubject(rig: Rig, work: Measure): Subject {
  const keys = makeKeys(rig, work);
  const resultKeys = rig.buffer(keys.size);
  const copy: Step =
    work.by === 'copy kernel'
      ? rig.kernel(copyCode, [keys, resultKeys], keys.size / 16)
      : (encoder) => encoder.copyBufferToBuffer(keys, 0, resultKeys, 0, keys.size);
  const indices = makePositions(rig, lengthOf(work));
  return {
    call: recording(copy),
    outputs: [resultKeys],
    check: () =>
      check(rig, work, { keys, resultKeys, indices, indicesAreFlat: true, order: 'unchanged' }),
  };
}

/** An argsort of f32 rows made of flat sorts: one a row, or one of keys tagged with their row. */
async function workaroundSubject(rig: Rig, sorter: Sorter, work: Measure): Promise<Subject> {
  const [rows, columns = 1] = work.shape;
  const keys = makeKeys(rig, work);
  const indices = rig.buffer(keyBytes(work));
  const indicesAreFlat = work.by === 'tagged keys';
  let step: Step;
  if (indicesAreFlat) {
    const tagged = rig.buffer(2 * keyBytes(work));
    const tag = rig.kernel(tagCode, [rig.upload([columns]), keys, tagged], rows * columns);
    const keyBits = 32 + Math.ceil(Math.log2(rows));
    const shape = [rows * columns];
    const job = rig.own(await sorter.prepare({ op: 'argsort', dtype: 'u64', shape, keyBits }));
    step = (encoder) => {
      tag(encoder);
      job.encode(encoder, { keys: tagged, out: indices });
    };
  } else {
    const job = rig.own(await sorter.prepare({ op: 'argsort', dtype: 'f32', shape: [columns] }));
    step = (encoder) => {
      for (let offset = 0; offset < keyBytes(work); offset += 4 * columns) {
        job.encode(encoder, { keys: { buffer: keys, offset }, out: { buffer: indices, offset } });
      }
    };
  }
  return {
    call: recording(step),
    outputs: [indices],
    check: () => check(rig, work, { keys, indices, indicesAreFlat }),
  };
}

async function subjectOf(rig: Rig, sorter: Sorter, measure: Measure<'job'>): Promise<Subject> {
  if (measure.op === 'searchsorted') return searchSubject(rig, sorter, measure);
  if (measure.visible) return cullingSubject(rig, sorter, measure);
  switch (measure.by) {
    case 'copy command':
    case 'copy kernel':
      return copySubject(rig, measure);
    case 'row by row':
    case 'tagged keys':
      return workaroundSubject(rig, sorter, measure);
    default:
      return jobSubject(rig, sorter, measure);
  }
}

/** Compiles the kernels of many jobs side by side, which is much quicker than one by one. */
export async function compileJobs(measures: Measure<'job'>[]): Promise<void> {
  const all = measures.flatMap((measure) => [measure, { ...measure, ...witnessOf(measure) }]);
  const waiting = [...new Map(all.map((measure) => [keyOf(measure), measure])).values()];
  const compile = async () => {
    for (let measure = waiting.pop(); measure; measure = waiting.pop()) {
      const { sorter } = await guestFor(measure);
      // A job that cannot be prepared says so when it is measured.
      const job = await sorter.prepare(specOf(measure)).catch(() => undefined);
      job?.destroy();
    }
  };
  await Promise.all(Array.from({ length: COMPILING }, compile));
}

async function measureRanked(work: Work, ranking: Ranking, smoke: boolean): Promise<Result> {
  const { device, sorter, isPossible, checkRanking } = await ranked[ranking]();
  if (!isPossible) return { absent: NO_BALLOTS };
  return Rig.use(device, async (rig) => {
    const subject = await jobSubject(rig, sorter, work);
    const result = await timeOnGpu(rig, work, subject, smoke);
    checkRanking(work, subject.encode);
    return result;
  });
}

export async function measureJob(measure: Measure<'job'>, smoke: boolean): Promise<Result> {
  if (measure.ranking) return measureRanked(measure, measure.ranking, smoke);
  const { device, sorter } = await guestFor(measure);
  return Rig.use(device, async (rig) =>
    timeOnGpu(rig, measure, await subjectOf(rig, sorter, measure), smoke),
  );
}

// Wall time from a typed array and back.

import type { Backend, Sorter } from 'wgsort';
import { randomFloats } from '../inputs.js';
import { describe, type Measure, type Result, type Work } from '../measure.js';
import { Rig, requestDevice } from './gpu/rig.js';
import { withHotCard } from './heater.js';
import { importWgsort, lazy, sleep } from './library.js';
import { areEqual, type Problem, problemOf } from './problems.js';
import { type Attempt, sampler, timeInTurns } from './wall-time.js';

/** How long 'auto' may take to compile its kernels and try the GPU. */
const SETTLE_MS = 3000;
/** It then gets up to ten calls of each size, but no more after this long. */
const PRACTICE_MS = 500;

// A sorter each, so that 'auto' learns nothing from the forced calls.
const sorterOn = (backend: Backend) =>
  lazy(async () => (await importWgsort()).createSorter({ backend }));
const SORTERS = { auto: sorterOn('auto'), gpu: sorterOn('gpu'), cpu: sorterOn('cpu') };
const plainDevice = lazy(() => requestDevice('best'));
const settled = new Set<Work['op']>();
let latest = { name: '', problems: [] as Problem[] };

/** Short inputs come in turns, or the processor would learn their branches by heart. */
function problemsOf(work: Work): Problem[] {
  if (latest.name !== describe(work)) {
    const length = Math.ceil(2 ** 18 / work.shape[0]);
    const problems = Array.from({ length }, (_, seed) => problemOf(work, seed + 1));
    latest = { name: describe(work), problems };
  }
  return latest.problems;
}

/** Lets 'auto' learn this machine, as it would from an app's first calls. */
async function settle(sorter: Sorter, work: Work, attempts: Attempt[]): Promise<void> {
  if (!settled.has(work.op)) {
    settled.add(work.op);
    const problem = problemOf({ ...work, shape: [2 ** 20] });
    const before = sorter.stats().gpuCalls;
    const until = performance.now() + SETTLE_MS;
    while (sorter.stats().gpuCalls === before && performance.now() < until) {
      await problem.ours(sorter);
      await sleep(30);
    }
  }
  const sample = sampler(attempts);
  for (let call = 0, ms = 0; call < 10 && ms < PRACTICE_MS; call++) {
    ms += await sample(1);
    await sleep(20);
  }
}

interface Entry {
  attempts: Attempt[];
  /** Further figures, once the timing is over. */
  finish?(): Result['also'];
}

async function ourEntry(backend: Backend, work: Work, smoke: boolean): Promise<Entry> {
  const sorter = await SORTERS[backend]();
  const attempts = problemsOf(work).map(({ ours, isRight }) => ({
    run: () => ours(sorter),
    isRight,
  }));
  // The first calls compile and allocate. 'auto' must not learn from a card that it has to share.
  if (backend === 'auto' && !smoke) await withHotCard(() => settle(sorter, work, attempts));
  else await sampler(attempts)(1);

  const before = sorter.stats();
  const finish = () => {
    const gpuCalls = sorter.stats().gpuCalls - before.gpuCalls;
    const cpuCalls = sorter.stats().cpuCalls - before.cpuCalls;
    if (backend === 'gpu' && cpuCalls > 0) throw new Error('the call ran on the CPU');
    return { gpuCalls, cpuCalls };
  };
  return { attempts, finish };
}

async function roundTripEntry(rig: Rig, { shape: [length] }: Work): Promise<Entry> {
  const keys = randomFloats(length);
  const bytes = keys.byteLength;
  const storage = rig.buffer(bytes);
  const staging = rig.buffer(bytes, GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST);
  const attempt: Attempt = {
    async run() {
      rig.device.queue.writeBuffer(storage, 0, keys.buffer);
      rig.submit((encoder) => encoder.copyBufferToBuffer(storage, 0, staging, 0, bytes));
      await staging.mapAsync(GPUMapMode.READ);
      const back = new Float32Array(staging.getMappedRange().slice(0, bytes));
      staging.unmap();
      return back;
    },
    isRight: (back: Float32Array) => areEqual(back, keys),
  };
  await attempt.run();
  return { attempts: [attempt] };
}

async function entryOf(rig: Rig, measure: Measure<'call'>, smoke: boolean): Promise<Entry> {
  const { by } = measure;
  if (by === 'round trip') return roundTripEntry(rig, measure);
  if (by !== 'built-in' && by !== 'JS radix') return ourEntry(by, measure, smoke);
  const attempts = problemsOf(measure).map(({ builtIn, radix, isRight }) => {
    const run = by === 'built-in' ? builtIn : radix;
    if (!run) throw new Error(`${by} has no ${measure.op}`);
    return { run, isRight };
  });
  return { attempts };
}

/** Times several contenders on the same work. */
export async function measureCalls(measures: Measure<'call'>[], smoke: boolean): Promise<Result[]> {
  return Rig.use(await plainDevice(), async (rig) => {
    const entries: Entry[] = [];
    for (const measure of measures) entries.push(await entryOf(rig, measure, smoke));
    const contenders = entries.map(({ attempts }) => attempts);
    const results = await timeInTurns(contenders, smoke);
    return results.map((result, at) => ({ ...result, also: entries[at]?.finish?.() }));
  });
}

/** Only means something as the first thing that a new page does. */
export async function measureFirstResult(work: Work): Promise<Result> {
  const { ours, isRight } = problemOf(work);
  const run = async () => ours(await importWgsort());
  return { value: await sampler([{ run, isRight }])(1) };
}

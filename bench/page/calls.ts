// Wall time from a typed array and back.

import type { Backend, Sorter } from 'wgsort';
import { randomFloats } from '../inputs.js';
import { type Baseline, isBaseline, type Measure, type Result, type Work } from '../measure.js';
import { areEqual } from './checks.js';
import { Rig, requestDevice } from './gpu/rig.js';
import { withHotCard } from './heater.js';
import { type Calls, importSync, lazy, SORTERS, sleep } from './library.js';
import { type Problem, problemOf, problemsOf } from './problems.js';
import { type Attempt, PACES, sampler, timeInTurns } from './wall-time.js';

/** How long 'auto' may take to compile its kernels and try the GPU. */
const SETTLE_MS = 3000;
/** It then gets up to ten calls of each size, but no more after this long. */
const PRACTICE_MS = 500;

const plainDevice = lazy(() => requestDevice('best'));
const settled = new Set<Work['op']>();
const rehearsed = new Set<string>();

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

function attemptOn(calls: Calls, { ours, isRight }: Problem): Attempt {
  return { run: () => ours(calls), isRight };
}

function attemptsOn(calls: Calls, work: Work): Attempt[] {
  return problemsOf(work).map((problem) => attemptOn(calls, problem));
}

async function ourEntry(backend: Backend, work: Work, smoke: boolean): Promise<Entry> {
  const sorter = await SORTERS[backend]();
  const attempts = attemptsOn(sorter, work);
  const isFlatSort = work.shape.length === 1 && work.op.endsWith('sort');
  if (backend === 'cpu' && isFlatSort && !smoke)
    await rehearse(backend, work, (short) => [attemptOn(sorter, problemOf(short))]);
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

function attemptBy(by: Baseline, { baselines, isRight }: Problem): Attempt {
  const run = baselines?.[by];
  if (!run) throw new Error(`${by} cannot do this work`);
  return { run, isRight };
}

/**
 * JS and WASM reach their last tier only after hundreds of calls, and are several times slower before.
 * The inputs grow, so that growing the scratch later does not discard the compiled code.
 */
async function rehearse(by: string, work: Work, attempt: (work: Work) => Attempt[]): Promise<void> {
  const name = [by, work.op, work.dtype].join();
  if (rehearsed.has(name)) return;
  rehearsed.add(name);
  for (let length = 500; length <= 20_000; length += 500) {
    await sampler(attempt({ ...work, shape: [length] }))(50);
    await sleep(0);
  }
}

async function entryOf(rig: Rig, measure: Measure<'call'>, smoke: boolean): Promise<Entry> {
  const { by } = measure;
  if (by === 'round trip') return roundTripEntry(rig, measure);
  if (by === 'sync') {
    const calls = await importSync();
    if (!smoke) await rehearse(by, measure, (work) => [attemptOn(calls, problemOf(work))]);
    return { attempts: attemptsOn(calls, measure) };
  }
  if (!isBaseline(by)) return ourEntry(by, measure, smoke);
  if (by !== 'built-in' && !smoke)
    await rehearse(by, measure, (work) => [attemptBy(by, problemOf(work))]);
  return { attempts: problemsOf(measure).map((problem) => attemptBy(by, problem)) };
}

/** Times several contenders, which take turns. */
export async function measureCalls(measures: Measure<'call'>[], smoke: boolean): Promise<Result[]> {
  return Rig.use(await plainDevice(), async (rig) => {
    const entries: Entry[] = [];
    for (const measure of measures) entries.push(await entryOf(rig, measure, smoke));
    const contenders = entries.map(({ attempts }) => attempts);
    const onCpu = measures.every(({ by }) => by === 'cpu' || by === 'sync' || isBaseline(by));
    const results = await timeInTurns(contenders, onCpu ? PACES.cpu : PACES.gpu, smoke);
    return results.map((result, at) => ({ ...result, also: entries[at]?.finish?.() }));
  });
}

// Wall time from a typed array and back.

import type { Backend, Sorter } from 'wgsort';
import { randomFloats } from '../inputs.js';
import { describe, METHOD, type Measure, median, type Result, type Work } from '../measure.js';
import { Rig, requestDevice } from './gpu/rig.js';
import { withHotCard } from './heater.js';
import { importWgsort, lazy, sleep } from './library.js';
import { areEqual, type Problem, problemOf } from './problems.js';

/** Quick calls are timed in batches about this long, as the clock is coarse. */
const SAMPLE_MS = 2;
/** Untimed calls first, for the JIT. */
const JIT_MS = 60;
/** Sampling ends early after this long, given `MIN_SAMPLES`. */
const BUDGET_MS = 500;
const MIN_SAMPLES = 5;
/** A call slower than this is timed once. */
const SLOW_MS = 1000;
/** How long 'auto' may take to compile its kernels and try the GPU. */
const SETTLE_MS = 3000;

interface Attempt {
  run(): unknown;
  isRight(output: unknown): boolean;
}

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

/** Times `attempts` in turn, and checks each output once the clock has stopped. */
function sampler(attempts: Attempt[]) {
  let turn = 0;
  return async (calls: number) => {
    const batch = Array.from(
      { length: calls },
      () => attempts[turn++ % attempts.length] as Attempt,
    );
    const outputs: unknown[] = [];
    const start = performance.now();
    for (const { run } of batch) {
      const output = run();
      outputs.push(output instanceof Promise ? await output : output);
    }
    const ms = (performance.now() - start) / calls;
    if (!batch.every(({ isRight }, at) => isRight(outputs[at]))) throw new Error('wrong output');
    return ms;
  };
}

async function timeOnWall(attempts: Attempt[], smoke: boolean): Promise<Result> {
  const sample = sampler(attempts);
  let ms = await sample(1);
  if (smoke || ms > SLOW_MS) return { value: ms };

  const batch = () => Math.ceil(SAMPLE_MS / Math.max(ms, 0.005));
  for (const until = performance.now() + JIT_MS; ms < JIT_MS && performance.now() < until; ) {
    ms = await sample(batch());
    await sleep(0);
  }
  const times: number[] = [];
  const until = performance.now() + BUDGET_MS;
  const calls = batch();
  const wanted = () => (performance.now() < until ? METHOD.samples : MIN_SAMPLES);
  while (times.length < wanted()) times.push(await sample(calls));
  return { value: median(times), timedAt: Date.now() };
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
  for (let call = 0, ms = 0; call < 10 && ms < BUDGET_MS; call++) {
    ms += await sample(1);
    await sleep(20);
  }
}

async function timeOurs(backend: Backend, work: Work, smoke: boolean) {
  const sorter = await SORTERS[backend]();
  const attempts = problemsOf(work).map(({ ours, isRight }) => ({
    run: () => ours(sorter),
    isRight,
  }));
  // The first calls compile and allocate. 'auto' must not learn from a card that it has to share.
  if (backend === 'auto' && !smoke) await withHotCard(() => settle(sorter, work, attempts));
  else await sampler(attempts)(1);

  const before = sorter.stats();
  // On the CPU too, so that no side is timed while the heater competes for the processor.
  const result = await withHotCard(() => timeOnWall(attempts, smoke));
  const gpuCalls = sorter.stats().gpuCalls - before.gpuCalls;
  const cpuCalls = sorter.stats().cpuCalls - before.cpuCalls;
  if (backend === 'gpu' && cpuCalls > 0) throw new Error('the call ran on the CPU');
  return { ...result, also: { gpuCalls, cpuCalls } };
}

async function timeRoundTrip({ shape: [length] }: Work, smoke: boolean): Promise<Result> {
  const keys = randomFloats(length);
  const bytes = keys.byteLength;
  return Rig.use(await plainDevice(), async (rig) => {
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
    return withHotCard(() => timeOnWall([attempt], smoke));
  });
}

export function measureCall(measure: Measure<'call'>, smoke: boolean): Promise<Result> {
  const { by } = measure;
  if (by === 'round trip') return timeRoundTrip(measure, smoke);
  if (by !== 'built-in' && by !== 'JS radix') return timeOurs(by, measure, smoke);
  const attempts = problemsOf(measure).map(({ builtIn, radix, isRight }) => {
    const run = by === 'built-in' ? builtIn : radix;
    if (!run) throw new Error(`${by} has no ${measure.op}`);
    return { run, isRight };
  });
  return withHotCard(() => timeOnWall(attempts, smoke));
}

/** Only means something as the first thing that a new page does. */
export async function measureFirstResult(work: Work): Promise<Result> {
  const { ours, isRight } = problemOf(work);
  const run = async () => ours(await importWgsort());
  return { value: await sampler([{ run, isRight }])(1) };
}

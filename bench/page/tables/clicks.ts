// Times calls on kept columns as a visitor would make them: one a second, on a card left to cool.

import type { Sorter } from 'wgsort';
import { shuffled } from '../../inputs.js';
import { type Measure, median, type Result, STAGES } from '../../measure.js';
import { areEqual } from '../checks.js';
import { Rig, requestDevice } from '../gpu/rig.js';
import { withoutHeater } from '../heater.js';
import { importWgsort, lazy, SORTERS, sleep } from '../library.js';
import { sampler } from '../wall-time.js';
import { type Click, clicksOf, heapClicks, keepTable, makeTable, type Table } from './kept.js';

const INTERVAL_MS = 1000;
const AFTER_KEEP_MS = 5000;

const thrice = (attempt: Omit<Click, 'name'>): Click[] =>
  ['first', 'second', 'third'].map((name) => ({ name, ...attempt }));

/** Each click starts `intervalMs` after the last did, so its check takes no extra time. */
async function timeClicks(clicks: Click[], intervalMs: number): Promise<Result> {
  const also: Record<string, number> = {};
  let last = performance.now();
  for (const click of clicks) {
    await sleep(last + intervalMs - performance.now());
    last = performance.now();
    also[click.name] = await sampler([click])(1);
  }
  return { value: median(Object.values(also)), also };
}

/** Untimed calls, which compile, upload and allocate. */
async function warm(clicks: Click[]): Promise<void> {
  for (const { run } of clicks) await run();
}

async function firstClick(table: Table, measure: Measure, waitMs: number): Promise<Result> {
  const sorter = await (await importWgsort()).createSorter();
  const kept = await keepTable(sorter, table);
  try {
    const { value } = await timeClicks(clicksOf(sorter, table, kept, measure).slice(1, 2), waitMs);
    return { value, also: { gpuCalls: sorter.stats().gpuCalls } };
  } finally {
    for (const column of Object.values(kept)) column.destroy();
    sorter.destroy();
  }
}

async function readback(length: number, intervalMs: number): Promise<Result> {
  const device = await requestDevice('best');
  return Rig.use(device, async (rig) => {
    const order = shuffled(length);
    const bytes = order.byteLength;
    const storage = rig.upload(order);
    const staging = rig.buffer(bytes, GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST);
    const clicks = thrice({
      async run() {
        rig.submit((encoder) => encoder.copyBufferToBuffer(storage, 0, staging, 0, bytes));
        await staging.mapAsync(GPUMapMode.READ);
        const back = new Uint32Array(staging.getMappedRange().slice(0, bytes));
        staging.unmap();
        return back;
      },
      isRight: (back: Uint32Array) => areEqual(back, order),
    });
    await warm(clicks.slice(0, 1));
    return timeClicks(clicks, intervalMs);
  }).finally(() => device.destroy());
}

async function onBackend(
  backend: 'gpu' | 'cpu',
  sorter: Sorter,
  clicks: Click[],
  intervalMs: number,
): Promise<Result> {
  // On the GPU, each order may have kernels of its own.
  await warm(backend === 'gpu' ? clicks : clicks.slice(0, 1));
  const callsThere = () => sorter.stats()[`${backend}Calls`];
  const before = callsThere();
  const result = await timeClicks(clicks, intervalMs);
  if (callsThere() - before !== clicks.length) {
    throw new Error(`a call did not run on the ${backend.toUpperCase()}`);
  }
  return result;
}

export async function measureClicks(round: Measure<'click'>[], smoke: boolean): Promise<Result[]> {
  const length = round[0]?.shape[0] ?? 0;
  const intervalMs = smoke ? 0 : INTERVAL_MS;
  const table = lazy(() => makeTable(length));
  let kept: Awaited<ReturnType<typeof keepTable>> | undefined;

  async function take(measure: Measure<'click'>): Promise<Result> {
    const { by } = measure;
    if (by === 'first click') return firstClick(table(), measure, smoke ? 0 : AFTER_KEEP_MS);
    if (by === 'readback') return readback(length, intervalMs);
    if (by === 'heap of rows') {
      const clicks = heapClicks(table(), measure.limit ?? 0);
      await warm(clicks);
      return timeClicks(clicks, 0);
    }
    const backend = by === 'click on gpu' ? 'gpu' : 'cpu';
    const sorter = await SORTERS[backend]();
    if (by === 'argsort of f64') {
      const { number, orders } = table();
      const run = () => sorter.argsort(number.bare);
      return timeClicks(
        thrice({ run, isRight: (order: Uint32Array) => orders[0]?.isWhole(order) === true }),
        0,
      );
    }
    kept ??= await keepTable(sorter, table());
    return onBackend(backend, sorter, clicksOf(sorter, table(), kept, measure), intervalMs);
  }

  return withoutHeater(async () => {
    const results: Result[] = [];
    // The first click must come before any call that would compile its kernels.
    for (const by of STAGES.click) {
      for (const [at, measure] of round.entries()) {
        if (measure.by === by)
          results[at] = await take(measure).catch((error) => ({ error: String(error) }));
      }
    }
    for (const column of Object.values(kept ?? {})) column.destroy();
    return results;
  });
}

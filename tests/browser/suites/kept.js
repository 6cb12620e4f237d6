// Kept columns on the GPU: their results, what crosses to and from the device, and their memory.
// Shapes are few, as each new kernel takes a software adapter seconds.

import { createSorter } from 'wgsort';
import { columnReference } from '../../support/column-reference.js';
import {
  columnCall,
  keptCall,
  opsFor,
  plainColumn,
  tableCall,
  validityOf,
} from '../../support/columns.js';
import { PATTERNS } from '../../support/patterns.js';
import { assert, assertEqual, assertRejects } from '../page/assert.js';
import {
  callOn,
  callOnGpu,
  callsAdded,
  keptPage,
  trafficOf,
  WORTH_THE_GPU,
  withFastGpu,
  withFaultyGpu,
} from '../page/columns.js';
import { once, ownSorter } from '../page/devices.js';
import { FaultyGpu, untilIdle } from '../page/faulty-gpu.js';
import { countTurns, someTurns } from '../page/turns.js';

const SHORT = 301;
const LONG = 40_001;
/** More than the parameters of a call or a page of 100 take, and a tenth of any column here. */
const FEW_BYTES = 8000;

/** Few words, many ties with NaN and both zeros, and numbers that are all distinct. */
const sourcesOf = (random, length) => [
  { keys: plainColumn(random, 'words', length, { distinct: 12, nulls: 10 }) },
  { keys: PATTERNS.hard('f32', length, random), validity: validityOf(random, length, 5) },
  { keys: Float64Array.from({ length }, () => random.word() / 7) },
];

/** These tests share one, since each new sorter runs its self-check again. */
const watchedSorter = once(async () => {
  const gpu = new FaultyGpu((await ownSorter()).device);
  return { gpu, sorter: await createSorter({ gpu, backend: 'gpu' }) };
});

/** Runs `action` with long timers held back. It gets a function that lets many of them pass. */
async function withHeldTimers(action) {
  const [real, held] = [setTimeout, []];
  globalThis.setTimeout = (wake, delay) => (delay < 1000 ? real(wake, delay) : -held.push(wake));
  try {
    await action(async () => {
      for (let round = 0; round < 4; round++) {
        for (const wake of held.splice(0)) wake();
        await untilIdle();
      }
    });
  } finally {
    globalThis.setTimeout = real;
    for (const wake of held) wake();
  }
}

async function assertUploads(gpu, action, isExpected, when) {
  const { up } = await trafficOf(gpu, action);
  assert(isExpected ? up >= 2 * LONG : up < FEW_BYTES, `${up} bytes were uploaded ${when}`);
}

const bytesOn = (gpu) => [...gpu.buffers].reduce((bytes, buffer) => bytes + buffer.size, 0);

export default {
  async 'pages at any depth and whole orders, of one to three columns'(random) {
    const [sorter, sources] = [await ownSorter(), sourcesOf(random, LONG)];
    const [words, , numbers] = sources;
    for (const chosen of [[random.pick(sources)], [words, numbers], sources]) {
      const call = { ...tableCall(random, chosen, 'argsortBy'), options: {} };
      const [kept, whole] = [await keptCall(sorter, call), columnReference(call)];
      for (const [skip, limit] of [
        [0, 100],
        [random.below(LONG), random.pick([1, 100, 3000])],
        [LONG - 40, 100],
        [0, Infinity],
      ]) {
        const page = whole.slice(skip, skip + limit);
        await callOnGpu(sorter, { ...kept, options: { skip, limit } }, page);
      }
    }
    sorter.trim();
  },

  async 'kept and other columns in one call, with rows too'(random) {
    const sorter = await ownSorter();
    for (const length of [SHORT, SHORT, LONG]) {
      const [call, first] = [tableCall(random, sourcesOf(random, length)), random.below(2)];
      let at = first;
      await callOnGpu(sorter, await keptCall(sorter, call, () => at++ % 2), columnReference(call));
    }
    sorter.trim();
  },

  async 'every call, on both backends'(random) {
    const sorter = await ownSorter();
    const [words, floats] = sourcesOf(random, SHORT);
    for (const source of [words, { ...floats, quantities: true }]) {
      for (const op of opsFor(source)) {
        const call = columnCall(random, op, source, { flat: true });
        const [kept, expected] = [await keptCall(sorter, call), columnReference(call)];
        for (const backend of ['gpu', 'cpu']) await callOn(backend, sorter, kept, expected);
        kept.keys.destroy();
      }
    }
  },

  async 'a repeated sort uploads no column, and reads back only its result'(random) {
    const { sorter, gpu } = await watchedSorter();
    const plain = sourcesOf(random, LONG).map(({ keys }) => keys);
    const kept = await Promise.all(plain.map((keys) => sorter.keep(keys)));
    const table = (options) => (columns, descending) => ({
      op: 'argsortBy',
      keys: [columns[0], { keys: columns[2], descending }],
      options,
    });
    const measured = [];
    for (const [make, resultBytes] of [
      [table({ skip: 20_000, limit: 100 }), 400],
      [table({}), 4 * LONG],
      [([, , keys], largest) => ({ op: 'topk', keys, k: 20, options: { largest } }), 80],
      [([, keys], isLow) => ({ op: 'quantiles', keys, qs: [isLow ? 0.1 : 0.5] }), 4],
    ]) {
      const run = (flag) => callOnGpu(sorter, make(kept, flag), columnReference(make(plain, flag)));
      // The first call also runs the self-check of its kernels.
      await run(false);
      await untilIdle();
      const { up, down } = await trafficOf(gpu, () => run(true));
      const what = `${make(kept).op} uploaded ${up} bytes and read ${down}`;
      assert(up < FEW_BYTES && down >= resultBytes && down < resultBytes + FEW_BYTES, what);
      measured.push(what);
    }
    const { up } = await trafficOf(gpu, () => sorter.argsortBy([plain[0], kept[2]]));
    assert(up >= LONG, `a column that is not kept seems to upload only ${up} bytes`);
    for (const column of kept) column.destroy();
    return measured.join(', ');
  },

  async 'gpuBytes counts a column that another sorter kept, and trim and destroy free it'() {
    const { sorter, gpu } = await watchedSorter();
    const maker = await createSorter({ backend: 'cpu' });
    const { call, expected } = await keptPage(maker, LONG);
    maker.destroy();
    const checkPage = () => callOnGpu(sorter, call, expected);
    await checkPage();
    await untilIdle();
    assertEqual(sorter.stats().gpuBytes, bytesOn(gpu), 'gpuBytes');
    sorter.trim();
    assertEqual(sorter.stats().gpuBytes + gpu.buffers.size, 0, 'what trim left');
    await assertUploads(gpu, checkPage, true, 'after trim');
    await untilIdle();
    await assertUploads(gpu, checkPage, false, 'by the call after that');

    const held = sorter.stats().gpuBytes;
    call.keys[0].destroy();
    assertEqual(sorter.stats().gpuBytes, bytesOn(gpu), 'gpuBytes after destroy');
    assert(bytesOn(gpu) <= held - 2 * LONG, `destroy freed ${held - bytesOn(gpu)} bytes`);
    await assertRejects(checkPage, 'destroyed');
    sorter.trim();
  },

  "under 'auto' a column is on the GPU from keep, through idle time, until it is collected": () =>
    withHeldTimers((passTime) =>
      withFastGpu({}, async (sorter, gpu) => {
        const useAndDrop = async () => {
          const { call, expected } = await keptPage(sorter, WORTH_THE_GPU);
          const busy = sorter.stats().gpuBytes;
          await passTime();
          const idle = sorter.stats().gpuBytes;
          assert(idle >= 2 * WORTH_THE_GPU && idle < busy, `${busy} bytes became ${idle}`);
          const first = async () =>
            assertEqual(`${await callsAdded(sorter, call, expected)}`, '1,0', 'GPU and CPU calls');
          await assertUploads(gpu, first, false, 'by the first call');
        };
        await useAndDrop();
        for (let round = 0; sorter.stats().gpuBytes > 0; round++) {
          assert(round < 10, `${sorter.stats().gpuBytes} bytes outlive the column`);
          await globalThis.gc({ type: 'major', execution: 'async' });
          await passTime();
        }
      }),
    ),

  "under 'auto' the first page finds its scratch made": () =>
    withHeldTimers(() =>
      withFastGpu({}, async (sorter) => {
        const { call, expected } = await keptPage(sorter, WORTH_THE_GPU);
        const before = sorter.stats().gpuBytes;
        assertEqual(`${await callsAdded(sorter, call, expected)}`, '1,0', 'GPU and CPU calls');
        const added = sorter.stats().gpuBytes - before;
        assert(added < WORTH_THE_GPU, `the first page added ${added} bytes to ${before}`);
        call.keys[0].destroy();
      }),
    ),

  'keep gives turns, and stops at any': (random) =>
    withFaultyGpu({}, async (sorter) => {
      const keys = plainColumn(random, 'words', LONG, { distinct: 2000, nulls: 5 });
      const onCpu = await createSorter({ backend: 'cpu' });
      const turns = await countTurns(() => onCpu.keep(keys));
      onCpu.destroy();
      assert(turns >= 3, `only ${turns} turns`);
      for (const target of someTurns(random, turns)) {
        const controller = new AbortController();
        let outcome;
        await countTurns(
          async () => {
            outcome = await sorter.keep(keys, { signal: controller.signal }).catch((it) => it);
          },
          { onTurn: (turn) => turn === target && controller.abort(target) },
        );
        assertEqual(outcome, target, `the rejection at turn ${target} of ${turns}`);
        await untilIdle();
        assertEqual(sorter.stats().gpuBytes, 0, `gpuBytes after an abort at turn ${target}`);
      }
    }),
};

// Long calls give the thread back, and can be stopped whenever they do. No test here takes a time.

import { createSorter } from 'wgsort';
import { describeCall, invoke, reference } from '../../support/reference.js';
import { assert, assertEqual, assertRejects, assertResult, assertSame } from '../page/assert.js';
import { blankLike, makeCall, makeTable, OPS, ragged } from '../page/calls.js';
import { once, ownSorter, requestDevice } from '../page/devices.js';
import { ON_HARDWARE } from '../page/settings.js';
import { countTurns, watchInstances } from '../page/turns.js';

/** The most keys that the CPU may take between two chances to yield. */
const BATCH = 2 ** 16;
const LONG = 3 * BATCH + 1;

const cpuSorter = once(() => createSorter({ backend: 'cpu' }));
const withOptions = (call, options) => ({ ...call, options: { ...call.options, ...options } });
const outcomeOf = async (promise) => (await Promise.allSettled([promise]))[0];

/** Falling keys, whose order needs no reference. */
function falling(length) {
  const sorted = new Float64Array(length);
  for (let at = 0; at < length; at++) sorted[at] = at;
  return { call: { op: 'sort', keys: sorted.toReversed() }, expected: sorted };
}

/** Aborts the call at each of its turns. Returns their number, and at how many it was too late. */
async function abortAtEachTurn(sorter, call, expected = reference(call)) {
  const what = describeCall(call);
  const untouched = [structuredClone(call.keys), blankLike(expected)];
  const turns = await countTurns(async () =>
    assertResult(call, await invoke(sorter, call), expected),
  );
  let tooLate = 0;
  for (let target = 0; ; target++) {
    const [controller, reason, out] = [new AbortController(), { target }, blankLike(expected)];
    const { signal } = controller;
    let outcome;
    const taken = await countTurns(
      async () => {
        outcome = await outcomeOf(invoke(sorter, withOptions(call, { signal, out })));
      },
      { onTurn: (turn) => turn === target && controller.abort(reason) },
    );
    if (outcome.status === 'fulfilled') {
      assertResult(call, out, expected);
      if (!signal.aborted) return { turns, tooLate };
      tooLate += 1;
      continue;
    }
    assertEqual(tooLate, 0, `${what}: turns at which it could not be stopped`);
    assertEqual(outcome.reason, reason, `${what}: the rejection at turn ${target}`);
    assertEqual(taken, target + 1, `${what}: turns taken`);
    assertSame(out, untouched[1], `${what}: out, after an abort at turn ${target}`);
    if (ArrayBuffer.isView(call.keys)) assertSame(call.keys, untouched[0], `${what}: keys`);
  }
}

const tests = {};

for (const op of OPS) {
  tests[`${op} on the CPU yields at each batch, and stops at any`] = async (random) => {
    const dtype = random.pick(['f32', 'f64', 'i32']);
    const call = makeCall(
      random,
      op,
      dtype,
      { shape: [LONG] },
      { pattern: 'hard', ...(op === 'topk' && { k: 500 }) },
    );
    const { turns, tooLate } = await abortAtEachTurn(await cpuSorter(), call);
    assert(turns >= (LONG >> 1) / BATCH, `only ${turns} turns`);
    // The result for a table with nulls is copied to `out` by JavaScript, which yields meanwhile.
    const hasNulls = op === 'argsortBy' && call.keys.some(({ validity }) => validity);
    const mostLate = hasNulls ? Math.ceil((4 * LONG) / 2 ** 15) + 1 : 0;
    assert(tooLate <= mostLate, `${tooLate} aborts came too late`);
    return `${turns} turns`;
  };
}

export default Object.assign(tests, {
  async 'short, empty and strided rows, and a streamed top-k, yield too'(random) {
    const calls = [
      makeCall(random, 'sort', 'f32', { shape: [BATCH, 3] }),
      makeCall(
        random,
        'argsort',
        'u16',
        ragged(Array.from({ length: 40_000 }, (_, row) => +(row % 9 === 0))),
      ),
      makeCall(random, 'sort', 'f32', { shape: [BATCH + 1, 3], axis: 0 }),
      makeCall(random, 'topk', 'f32', { shape: [2, 2 * BATCH + 5] }, { k: 40, pattern: 'hard' }),
    ];
    for (const call of calls) {
      const { turns } = await abortAtEachTurn(await cpuSorter(), call);
      assert(turns >= 3, `${describeCall(call)} took only ${turns} turns`);
    }
  },

  async 'a call on the GPU yields between copies, and an abort frees its buffers'() {
    const sorter = await createSorter({ backend: 'gpu', device: await requestDevice() });
    const keys = falling(1_100_000).expected;
    const call = { op: 'sort', keys, options: { algorithm: 'radix' } };
    const sort = (keys, options) =>
      sorter.sort(keys, options).catch((reason) => {
        sorter.trim();
        assertEqual(sorter.stats().gpuBytes, 0, 'GPU bytes after an abort');
        throw reason;
      });
    // Sorted keys come back the same without the kernels, which a software adapter takes minutes for.
    const { prototype } = GPUComputePassEncoder;
    const { dispatchWorkgroups } = prototype;
    await sorter
      .prepare({ op: 'sort', dtype: 'f64', shape: [keys.length], ...call.options })
      .then((job) => job.destroy());
    if (!ON_HARDWARE) prototype.dispatchWorkgroups = () => {};
    const { turns, tooLate } = await abortAtEachTurn({ sort }, call, keys).finally(() =>
      Object.assign(prototype, { dispatchWorkgroups }),
    );
    assert(turns >= 8 && tooLate >= 4, `${turns} turns, ${tooLate} of them while out was written`);
    assertEqual(sorter.stats().cpuCalls, 0, 'cpuCalls');
    sorter.destroy();
  },

  async 'a large out is whole or untouched, whenever the sorter is destroyed'() {
    const { call, expected } = falling(1_100_000);
    const sortInPlace = async (destroyAt) => {
      const [sorter, keys] = [await createSorter({ backend: 'cpu' }), call.keys.slice()];
      let outcome;
      const turns = await countTurns(
        async () => {
          outcome = await outcomeOf(sorter.sort(keys, { out: keys }));
        },
        { onTurn: (turn) => turn === destroyAt && sorter.destroy() },
      );
      assertSame(keys, outcome.reason ? call.keys : expected, `destroyed at turn ${destroyAt}`);
      return { turns, code: outcome.reason?.code };
    };
    const { turns } = await sortInPlace();
    assertEqual((await sortInPlace(turns >> 1)).code, 'destroyed', 'half way');
    for (let back = 8; back > 2; back--) await sortInPlace(turns - back);
    assertEqual((await sortInPlace(turns - 2)).code, undefined, 'while out is written');
  },

  async 'a call shorter than a slice does not yield'(random) {
    const [sorter, call] = [await cpuSorter(), makeCall(random, 'sort', 'f32', { shape: [LONG] })];
    assertEqual(await countTurns(() => invoke(sorter, call), { tick: 0 }), 0, 'turns');
  },

  async 'shorter calls made during a long one end first'() {
    const [sorter, ended] = [await cpuSorter(), []];
    const start = (length) => sorter.sort(falling(length).call.keys).then(() => ended.push(length));
    const later = [];
    await countTurns(async () => Promise.all([await start(1_000_000), ...later]), {
      onTurn: (turn) => turn === 2 && queueMicrotask(() => later.push(start(100_000), start(10))),
    });
    assertEqual(ended.join(), '10,100000,1000000', 'the order of their ends');
  },

  async 'many large calls share a few instances, and one that waits can be aborted'() {
    const [sorter, { call, expected }] = [await cpuSorter(), falling(LONG)];
    const controller = new AbortController();
    sorter.trim();
    const instances = await watchInstances(() =>
      countTurns(async () => {
        const calls = Array.from({ length: 24 }, () => sorter.sort(call.keys));
        const waiting = outcomeOf(sorter.sort(call.keys, { signal: controller.signal }));
        await calls[0];
        controller.abort('no longer wanted');
        assertEqual((await waiting).reason, 'no longer wanted', 'the reason');
        for (const result of await Promise.all(calls)) assertSame(result, expected, 'a result');
      }),
    );
    assert(instances.length >= 1 && instances.length <= 4, `${instances.length} instances`);
  },

  async 'a call that waits for room is not passed by a later one of its size'() {
    const [sorter, ended] = [await createSorter({ backend: 'cpu' }), []];
    // With their results these take 64, 200 and 64 MiB, so only the second cannot run beside another.
    const start = (mebibytes, at) =>
      sorter.sort(new Uint32Array(mebibytes << 17)).then(() => ended.push(at));
    const running = [64, 200, 64].map(start);
    await Promise.all(running).finally(() => sorter.destroy());
    assertEqual(ended.join(), '0,1,2', 'the order of their ends');
  },

  async 'a large call keeps its arguments as they were given'(random) {
    const [sorter, table] = [await cpuSorter(), makeTable(random, ['u8', 'f64'], LONG)];
    const [expected, pending] = [reference(table), invoke(sorter, table)];
    for (const column of table.keys) column.descending = !column.descending;
    table.keys.reverse();
    assertSame(await pending, expected, 'the order');

    const buffer = new ArrayBuffer(8 * LONG, { maxByteLength: 16 * LONG });
    const sorting = sorter.sort(new Float64Array(buffer));
    buffer.resize(16 * LONG);
    assertEqual((await sorting).length, LONG, 'the length of keys that have grown since');
  },

  async 'keys that are detached during a turn fail the call'() {
    const [sorter, { keys }] = [await cpuSorter(), falling(LONG).call];
    const onTurn = (turn) => turn === 0 && keys.buffer.transfer();
    await assertRejects(
      () => countTurns(() => sorter.sort(keys), { onTurn }),
      TypeError,
      'keys',
      'detached',
    );
  },

  async 'without another instance, a large call runs in the first'() {
    const [sorter, { call, expected }, { Instance }] = [
      await cpuSorter(),
      falling(LONG),
      WebAssembly,
    ];
    let refusals = 0;
    sorter.trim();
    WebAssembly.Instance = new Proxy(Instance, {
      construct() {
        refusals += 1;
        throw new RangeError('no address space');
      },
    });
    const result = await invoke(sorter, call).finally(() =>
      Object.assign(WebAssembly, { Instance }),
    );
    assertSame(result, expected, 'the result');
    assertEqual(refusals, 1, 'refusals');
  },

  async 'everything that returns a promise takes a signal'(random) {
    const [sorter, spec] = [await ownSorter(), { op: 'sort', dtype: 'f32', shape: [100] }];
    const starts = [
      ...OPS.map((op) => makeCall(random, op, 'f32', { shape: [9] })).map(
        (call) => (signal) => invoke(sorter, withOptions(call, { signal })),
      ),
      (signal) => sorter.prepare(spec, { signal }),
      (signal) => createSorter({ signal }),
      async (signal) =>
        (await import(`/node_modules/wgsort/dist/index.js?${Math.random()}`)).sort(
          new Int8Array(),
          { signal },
        ),
    ];
    for (const start of starts) {
      assertEqual(
        (await outcomeOf(start(AbortSignal.abort(7)))).reason,
        7,
        `${start}, aborted before`,
      );
      const controller = new AbortController();
      const pending = outcomeOf(start(controller.signal));
      controller.abort();
      assertEqual((await pending).reason?.name, 'AbortError', `${start}, aborted after`);
      await assertRejects(() => start(controller), TypeError, 'options.signal', 'AbortSignal');
    }
  },

  async 'a call that has ended leaves no listener on its signal'() {
    const [sorter, listeners] = [await cpuSorter(), new Set()];
    const signal = {
      aborted: false,
      addEventListener: (_, listener) => listeners.add(listener),
      removeEventListener: (_, listener) =>
        assert(listeners.delete(listener), 'an unknown listener'),
    };
    let heard = 0;
    const onTurn = () => {
      heard = listeners.size;
    };
    await countTurns(() => sorter.sort(falling(LONG).call.keys, { signal }), { onTurn });
    assertEqual(`${heard}, ${listeners.size}`, '1, 0', 'listeners during the call, and after it');
  },
});

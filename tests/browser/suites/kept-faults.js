// Whatever happens between `keep` and a result, a kept column is neither lost nor leaked.

import { assertColumnResult, columnReference, invokeWith } from '../../support/column-reference.js';
import { keptCall, plainColumn } from '../../support/columns.js';
import { PATTERNS } from '../../support/patterns.js';
import { assert, assertEqual, assertRejects, isKind } from '../page/assert.js';
import {
  callOnGpu,
  callsAdded,
  keptPage,
  WORTH_THE_GPU,
  withFastGpu,
  withFaultyGpu,
} from '../page/columns.js';
import { FAULTS, untilIdle } from '../page/faulty-gpu.js';

const SHORT = 301;

/** The calls at which memory is taken, data crosses, or work starts. */
const STAGES = /createBuffer|writeBuffer|submit|mapAsync/;

/** Acts just after a stage, since an app's code cannot run in the middle of one. */
const interruption = (codes, act) => ({
  codes,
  at: () => true,
  strike(event, scene) {
    queueMicrotask(() => act(scene));
    return event.proceed();
  },
});

const MISHAPS = {
  'a lost device': FAULTS['a lost device'],
  'a failed allocation': FAULTS['a failed allocation'],
  'a validation error': FAULTS['a validation error'],
  'a trim': interruption([], ({ sorter }) => sorter.trim()),
  'an abort': interruption(['aborted'], ({ controller }) => controller.abort('aborted')),
  // The stages before the call is made are those of `keep`, which has returned no column yet.
  'a destroyed column': interruption([], (scene) => {
    if (scene.isCalled) scene.kept.keys.pop().destroy();
  }),
};

const pageCall = (random, length = SHORT) => ({
  op: 'argsortBy',
  keys: [
    plainColumn(random, 'words', length, { distinct: 12, nulls: 10 }),
    PATTERNS.random('u32', length, random),
  ],
  options: { skip: length >> 1, limit: 20 },
});

/**
 * Keeps two columns and asks for a page, with the mishap at the `point`th stage. Resolves to the
 * stage, if there was one, with the kept call and the error that the caller saw.
 */
async function strikeAt(point, mishap, { sorter, gpu, call, expected }) {
  const scene = { sorter, controller: new AbortController() };
  const unharmed = gpu.onCall;
  let [chances, stage, error] = [0];
  gpu.onCall = (event) => {
    if (!STAGES.test(event.method) || !mishap.at(event.method) || chances++ !== point)
      return event.proceed();
    stage = event.method;
    return mishap.strike(event, scene);
  };
  scene.kept = await keptCall(sorter, call);
  scene.isCalled = true;
  const pending = invokeWith(sorter, scene.kept, { signal: scene.controller.signal });
  await pending.then(
    (page) => assertColumnResult(call, page, expected),
    (reason) => {
      error = reason;
    },
  );
  await untilIdle();
  gpu.onCall = unharmed;
  const isExcused = mishap.codes.some((code) => error === code || isKind(error, code));
  assert(!error || (stage && isExcused), `at ${point}, ${stage}: ${error?.code} ${error?.stack}`);
  return { stage, error, kept: scene.kept };
}

function strikeEverywhere(mishap, random) {
  return withFaultyGpu({}, async (sorter, gpu) => {
    const call = pageCall(random);
    const expected = columnReference(call);
    // The self-check has its own tests, so it is done first.
    await callOnGpu(sorter, await keptCall(sorter, call), expected);
    for (let [point, rejections] = [0, 0]; ; point++) {
      sorter.trim();
      const { stage, error, kept } = await strikeAt(point, mishap, { sorter, gpu, call, expected });
      if (!stage) {
        assert(
          point > 0 && (rejections > 0 || mishap.codes.length === 0),
          'it never struck a call',
        );
        return `struck at ${point} points`;
      }
      if (error) rejections++;
      const where = `at point ${point}, ${stage}`;
      const next =
        kept.keys.length < call.keys.length
          ? { ...call, keys: [kept.keys[0], call.keys[1]] }
          : kept;
      await callOnGpu(sorter, next, expected).catch((failure) =>
        assert(false, `${where}, the next call: ${failure.stack}`),
      );
      // A trim spares what work in the background is still using.
      await untilIdle();
      for (const column of kept.keys) column.destroy();
      sorter.trim();
      assertEqual(sorter.stats().gpuBytes + gpu.buffers.size, 0, `${where}, what trim left`);
    }
  });
}

export default {
  ...Object.fromEntries(
    Object.entries(MISHAPS).map(([name, mishap]) => [
      `${name}, at every stage`,
      (random) => strikeEverywhere(mishap, random),
    ]),
  ),

  async 'a destroyed sorter, at every stage'(random) {
    const call = pageCall(random);
    const expected = columnReference(call);
    const mishap = interruption(['destroyed'], ({ sorter }) => sorter.destroy());
    return withFaultyGpu({}, async (survivor) => {
      for (let point = 0; ; point++) {
        const { stage, kept } = await withFaultyGpu({}, async (sorter, gpu) => {
          await callOnGpu(sorter, await keptCall(sorter, call), expected);
          sorter.trim();
          return strikeAt(point, mishap, { sorter, gpu, call, expected }).catch((error) => {
            // It came while `keep` itself was in flight.
            if (!isKind(error, 'destroyed')) throw error;
            return { stage: 'keep' };
          });
        });
        if (!stage) return `struck at ${point} points`;
        if (kept) await callOnGpu(survivor, kept, expected);
      }
    });
  },

  "while GPU memory is full, and when the device is lost, 'auto' answers on the CPU": () =>
    withFastGpu({}, async (sorter, gpu) => {
      const { at, strike } = FAULTS['a failed allocation'];
      const unharmed = gpu.onCall;
      gpu.onCall = (event) => (at(event.method) ? strike(event) : event.proceed());
      const { call, expected } = await keptPage(sorter, WORTH_THE_GPU);
      assertEqual(`${await callsAdded(sorter, call, expected)}`, '0,1', 'GPU and CPU calls');
      await assertRejects(() => invokeWith(sorter, call, { backend: 'gpu' }), 'out-of-memory');
      await untilIdle();
      gpu.onCall = unharmed;
      await callOnGpu(sorter, call, expected);
      gpu.devices.at(-1).lose();
      assertEqual(`${await callsAdded(sorter, call, expected)}`, '0,1', 'calls after a loss');
    }),

  'a column that is too large for one binding stays on the CPU': (random) =>
    withFastGpu({ maxStorageBufferBindingSize: 1 << 20 }, async (sorter) => {
      const { call, expected } = await keptPage(sorter, 300_000);
      await assertRejects(() => invokeWith(sorter, call, { backend: 'gpu' }), 'too-large');
      assertEqual(`${await callsAdded(sorter, call, expected)}`, '0,1', 'GPU and CPU calls');
      await untilIdle();
      assert(sorter.stats().gpuBytes < 1 << 20, 'the column takes GPU memory');
      const short = pageCall(random);
      await callOnGpu(sorter, await keptCall(sorter, short), columnReference(short));
    }),

  'a thousand rounds of keep and destroy': (random) =>
    withFaultyGpu({}, async (sorter, gpu) => {
      const call = pageCall(random);
      const expected = columnReference(call);
      const held = [];
      for (let round = 1; round <= 1000; round++) {
        const kept = await keptCall(sorter, call);
        // Columns end before their upload, after it, and in the middle of a call.
        if (round % 3 === 0) await untilIdle();
        const pending = round % 25 === 0 && callOnGpu(sorter, kept, expected);
        for (const column of kept.keys) column.destroy();
        await pending;
        if (round % 100 > 0) continue;
        await untilIdle();
        held.push(gpu.buffers.size);
      }
      // A trim would free a leaked column too, so the leak is looked for before it.
      assert(held.at(-1) <= held[0] + 8, `the buffers grew: ${held}`);
      sorter.trim();
      assertEqual(sorter.stats().gpuBytes + gpu.buffers.size, 0, 'what trim left');
    }),
};

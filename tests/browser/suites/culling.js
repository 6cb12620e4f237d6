// Jobs that cull. The native tests try more sizes, types and placements.

import { createSorter } from 'wgsort';
import { reference } from '../../support/reference.js';
import { assert, assertEqual, assertRejects, assertSame, assertThrows } from '../page/assert.js';
import { buffersOf, download, readArray, specOf, submit, upload } from '../page/buffers.js';
import { makeCall, mapArrays, SORTS } from '../page/calls.js';
import { ownSorter } from '../page/devices.js';
import { flatScene } from '../page/flat-scene.js';
import { RANKINGS } from '../page/ranked-sorter.js';
import { ON_HARDWARE } from '../page/settings.js';
import { watchDevice } from '../page/watched-device.js';

/** Enough spans for a scan or a chain. */
const LONG = 50_001;
const SHARES = [1, 0, 0.25];

/** A call with about this share of its keys in sight. */
function cullingCall(random, op, dtype, length, share, options) {
  const call = makeCall(random, op, dtype, { shape: [length] }, { pattern: 'hard', ...options });
  const { keys } = call;
  const bits = new Uint32Array(keys.buffer, keys.byteOffset, length);
  for (let slot = 0; slot < length; slot++) {
    if (random.below(1000) >= 1000 * share) bits[slot] = 0xffffffff;
    else if (isMarked(keys[slot])) keys[slot] = 1;
  }
  return call;
}

const isMarked = (key) => Number.isNaN(key) || key === 0xffffffff;

/** The slots that are left, and the call's result on just those. */
function culled({ keys, values, options: { shape, ...options }, op }, count) {
  const slots = Uint32Array.from(keys.subarray(0, count).keys()).filter(
    (at) => !isMarked(keys[at]),
  );
  const pick = (array) => array?.constructor.from(slots, (slot) => array[slot]);
  const left = reference({ op, keys: pick(keys), values: pick(values), options });
  const asSlots = (array, name) =>
    op === 'argsort' || name === 'indices' ? array.map((at) => slots[at]) : array;
  return { visible: slots.length, expected: mapArrays(left, asSlots) };
}

async function checkCulling(sorter, call, { count, inPlace } = {}) {
  const { device } = sorter;
  const what = `a culling ${call.op} of ${call.keys.length} with count ${count}`;
  const whole = reference(call);
  const buffers = buffersOf(device, call, whole, { inPlace });
  const draw = Uint32Array.of(4, 99, count ?? 0, 7);
  const buffer = upload(device, draw);
  const job = await sorter.prepare({ ...specOf(call), cull: true });
  submit(device, (encoder) =>
    job.encode(encoder, {
      ...buffers,
      visible: { buffer, offset: 4 },
      count: count === undefined ? undefined : { buffer, offset: 8 },
    }),
  );
  job.destroy();

  const { visible, expected } = culled(call, count);
  assertSame(await readArray(device, buffer, draw, what), draw.with(1, visible), what);
  for (const name of ArrayBuffer.isView(whole) ? [undefined] : Object.keys(whole)) {
    const part = (result) => (name ? result[name] : result);
    const written = await readArray(device, part(buffers.out), part(whole), what);
    assertSame(written.subarray(0, visible), part(expected), what);
  }
}

const tests = {
  async 'each sort, with all, none and some keys in sight, apart and in place'(random) {
    const sorter = await ownSorter();
    for (const op of SORTS) {
      for (const share of SHARES) {
        const call = cullingCall(random, op, 'f32', 9001, share);
        await checkCulling(sorter, call, { inPlace: share < 1 });
      }
    }
  },

  async 'a count limits the slots, and one past the capacity draws no more than is sorted'(random) {
    const sorter = await ownSorter();
    for (const count of [0, 1, 5000, 9002, 2 ** 32 - 1]) {
      await checkCulling(sorter, cullingCall(random, 'argsort', 'f32', 9001, 0.9), { count });
    }
    await checkCulling(sorter, cullingCall(random, 'argsort', 'f32', 0, 1));
  },

  async '16-bit depths'(random) {
    const call = cullingCall(random, 'argsort', 'u32', LONG, 0.5, { keyBits: 16 });
    await checkCulling(await ownSorter(), call);
  },

  async 'a scene of equal depths has the same pixels in every frame'() {
    const scene = await flatScene(await ownSorter(), ON_HARDWARE ? 40_000 : 6000);
    for (let frame = 0; frame < (ON_HARDWARE ? 200 : 12); frame++) {
      assertSame(await scene.draw(), scene.expected, `the pixels of frame ${frame}`);
    }
    scene.destroy();
  },

  async 'encode creates no buffer, and writes none from the CPU'() {
    const calls = [];
    const device = watchDevice((await ownSorter()).device, (method, proceed) => {
      calls.push(method);
      return proceed();
    });
    const sorter = await createSorter({ device });
    const job = await sorter.prepare({ op: 'argsort', dtype: 'f32', shape: [301], cull: true });
    const [keys, out, buffer] = [0, 1, 2].map(() => upload(device, new Float32Array(301)));
    submit(device, (encoder) => {
      calls.length = 0;
      for (const offset of [4, 24]) job.encode(encoder, { keys, out, visible: { buffer, offset } });
      assert(calls.includes('pass.dispatchWorkgroups'), `nothing was dispatched: ${calls}`);
      assertEqual(calls.filter((call) => /Buffer|submit/.test(call)).join(), '', 'what encode did');
    });
    const words = new Uint32Array((await download(device, buffer)).buffer, 0, 8);
    assertSame(words, Uint32Array.of(0, 301, 0, 0, 0, 0, 301, 0), 'both counts');
    sorter.destroy();
  },

  async 'misuse is refused before anything is recorded'() {
    const sorter = await ownSorter();
    const { device } = sorter;
    const spec = { op: 'argsort', dtype: 'f32', shape: [301], cull: true };
    for (const [change, ...words] of [
      [{ dtype: 'u16' }, "dtype is 'u16'"],
      [{ shape: [2, 301] }, '2 rows'],
      [{ segments: 3 }, 'cull and segments'],
      [{ op: 'topk', k: 1 }, 'cull', 'the four sorts'],
      [{ cull: 1 }, 'cull is 1'],
    ]) {
      await assertRejects(() => sorter.prepare({ ...spec, ...change }), TypeError, ...words);
    }
    const keys = new Float32Array(301);
    await assertRejects(() => sorter.sort(keys, { cull: true }), TypeError, 'only a job');

    const [job, plain] = [
      await sorter.prepare(spec),
      await sorter.prepare({ ...spec, cull: false }),
    ];
    const [depths, out, buffer] = [keys, keys, new Uint32Array(4)].map((it) => upload(device, it));
    submit(device, (encoder) => {
      const encode = (job, rest) => () => job.encode(encoder, { keys: depths, out, ...rest });
      assertThrows(encode(job, {}), TypeError, 'visible is missing');
      assertThrows(encode(job, { visible: 4 }), TypeError, 'visible is 4');
      assertThrows(encode(job, { visible: { buffer, offset: 2 } }), RangeError, 'visible is 2');
      assertThrows(encode(job, { visible: buffer, count: buffer }), RangeError, 'overlaps count');
      assertThrows(encode(job, { visible: out }), RangeError, 'overlaps out');
      assertThrows(encode(plain, { visible: buffer }), TypeError, 'prepared with cull');
    });
    assertSame(await readArray(device, out, keys, 'out'), keys, 'out');
    job.destroy();
    plain.destroy();
  },
};

for (const [ranking, withSorter] of Object.entries(RANKINGS)) {
  tests[`ranked by ${ranking}`] = (random) =>
    withSorter(async (sorter) => {
      for (const length of ON_HARDWARE ? [LONG, 2 ** 21 + 3] : [LONG]) {
        for (const share of SHARES) {
          const call = cullingCall(random, 'sortWithIndices', 'f32', length, share);
          await checkCulling(sorter, call);
        }
      }
    });
}

export default tests;

// Kinds of fault that GPU sorts are prone to. Each has its answer written out, which the reference
// must give too, and is then grown past the sizes at which the plan changes.

import { bitsOf, PATTERNS } from '../../support/patterns.js';
import { gather, reference } from '../../support/reference.js';
import { assertRejects, assertResult, check, checkAll, checkBothBackends } from '../page/assert.js';
import { checkJob } from '../page/buffers.js';
import { ALGORITHMS, SORTS } from '../page/calls.js';
import { ownSorter } from '../page/devices.js';
import { ON_HARDWARE } from '../page/settings.js';

const f32 = (...numbers) => Float32Array.from(numbers);
const u32 = (...numbers) => Uint32Array.from(numbers);
const i32 = (...numbers) => Int32Array.from(numbers);
const ramp = (length) => Uint32Array.from({ length }, (_, i) => i);
const floatRamp = (length) => Float32Array.from(ramp(length));

/** In software, the kernels for long rows are built for f32 alone, since each takes seconds. */
function grownLengths(keys) {
  if (ON_HARDWARE) return [700, 5000, 70_001, 300_007];
  return keys instanceof Float32Array ? [700, 5000, 40_001] : [500];
}

async function answers(call, expected) {
  assertResult(call, reference(call), expected);
  await checkBothBackends(await ownSorter(), call, expected);
}

/** Also repeats the flat input to greater lengths, where the reference gives the answer. */
async function answersAtAnySize(call, expected) {
  await answers(call, expected);
  for (const length of grownLengths(call.keys)) {
    const keys = gather(
      call.keys,
      ramp(length).map((i) => i % call.keys.length),
    );
    const algorithms = SORTS.includes(call.op) && length > 5000 ? ALGORITHMS : [undefined];
    const calls = algorithms.map((algorithm) => ({
      ...call,
      keys,
      options: { ...call.options, algorithm },
    }));
    await checkAll(await ownSorter(), calls);
  }
}

function topkAnswers(keys, indices) {
  return answersAtAnySize(
    { op: 'topk', keys, k: indices.length },
    { values: gather(keys, indices), indices },
  );
}

export default {
  'NaN is no wall': () =>
    answersAtAnySize({ op: 'sort', keys: f32(7, 3, NaN, 1, 5) }, f32(1, 3, 5, 7, NaN)),

  'NaN with its sign bit set goes last': () => {
    const keys = new Float32Array(u32(0xffc00000, 0x40000000, 0xff800000).buffer);
    return answersAtAnySize({ op: 'argsort', keys }, u32(2, 1, 0));
  },

  async 'NaN goes last in every float type'() {
    for (const Keys of [Float16Array, Float64Array]) {
      await answersAtAnySize(
        { op: 'sort', keys: Keys.of(NaN, 0.5, -0.5) },
        Keys.of(-0.5, 0.5, NaN),
      );
    }
    const bf16 = {
      op: 'sort',
      keys: Uint16Array.of(0x7fc0, 0x3f00, 0xbf00),
      options: { dtype: 'bf16' },
    };
    await answersAtAnySize(bf16, Uint16Array.of(0xbf00, 0x3f00, 0x7fc0));
    const f16 = {
      op: 'sort',
      keys: bitsOf(Float16Array.of(NaN, 0.5, -0.5)),
      options: { dtype: 'f16' },
    };
    await answersAtAnySize(f16, bitsOf(Float16Array.of(-0.5, 0.5, NaN)));
  },

  'NaN lets no padding index out': () => topkAnswers(f32(NaN, 5, NaN, 1, 6), u32(4, 1, 3, 0)),

  'padding loses to real extremes': () =>
    topkAnswers(f32(-Infinity, -Infinity, 4, -Infinity, -Infinity), u32(2, 0, 1)),

  async 'the zeros tie unless signed'() {
    const call = { op: 'argsort', keys: f32(0, -0, -1, 0, -0) };
    await answersAtAnySize(call, u32(2, 0, 1, 3, 4));
    await answersAtAnySize({ ...call, options: { zeros: 'signed' } }, u32(2, 1, 4, 0, 3));
  },

  async 'descending does not negate'() {
    const least = -(2 ** 31);
    const call = { op: 'partition', keys: i32(9, least, -1, 4), kth: 1 };
    await answersAtAnySize(call, i32(least, -1, 9, 4));
    await answersAtAnySize({ ...call, options: { descending: true } }, i32(9, 4, least, -1));
  },

  async 'descending does not reverse'() {
    const call = { op: 'argsort', keys: f32(3, 3, 1, 3), options: { descending: true } };
    await answersAtAnySize(call, u32(0, 1, 3, 2));
    const rows = {
      keys: f32(3, 3, 1, 3, 3, 3, 1, 3),
      options: { descending: true, shape: [2, 4] },
    };
    await answers({ ...call, ...rows }, u32(0, 1, 3, 2, 0, 1, 3, 2));
  },

  'the lower index wins a tie in top-k': () => topkAnswers(f32(4, 9, 2, 9, 9), u32(1, 3, 4)),

  'select keeps more candidates than its cache holds': () =>
    topkAnswers(
      Float32Array.from(ramp(20_000), (i) => 1 + i * 2 ** -23),
      u32(19_999, 19_998, 19_997),
    ),

  async 'no threshold between kernels loses a key'() {
    for (const length of [1025, 32_769, 1_001_000]) {
      await check(
        await ownSorter(),
        { op: 'sort', keys: floatRamp(length).reverse() },
        { expected: floatRamp(length) },
      );
    }
  },

  'there may be more rows than one dispatch dimension has workgroups': () => {
    const keys = ramp(2 * 65_536).map((i) => 1 - (i % 2));
    return answers(
      { op: 'sort', keys, options: { shape: [65_536, 2] } },
      keys.map((key) => 1 - key),
    );
  },

  'each row is sorted from its own data': () =>
    answers(
      { op: 'sort', keys: f32(8, 1, 3, 6, 2, 7, 9, 0), options: { shape: [2, 2, 2], axis: 1 } },
      f32(3, 1, 8, 6, 2, 0, 9, 7),
    ),

  'an empty dimension gives empty results': () =>
    answers(
      { op: 'sortWithIndices', keys: f32(), options: { shape: [0, 1024] } },
      { values: f32(), indices: u32() },
    ),

  'ragged rows are stable': () =>
    answers(
      { op: 'argsort', keys: f32(2, 2, 1, 5, 5), options: { offsets: [0, 3, 5] } },
      u32(2, 0, 1, 0, 1),
    ),

  async 'stale scratch does not show'(random) {
    for (const algorithm of ['auto', ...ALGORITHMS]) {
      const options = { algorithm };
      await check(await ownSorter(), {
        op: 'sort',
        keys: PATTERNS.random('f32', 40_001, random),
        options,
      });
      await answers({ op: 'sort', keys: floatRamp(257).reverse(), options }, floatRamp(257));
    }
  },

  // Only a call of nearly the same size gets the pooled buffers of the last one.
  async 'scratch that another call filled does not show'(random) {
    const sorter = await ownSorter();
    const kinds = [
      ...ALGORITHMS.map((algorithm) => () => ({ op: 'sort', options: { algorithm } })),
      (length) => ({ op: 'partition', kth: length >> 1 }),
      (length) => ({ op: 'sort', options: { offsets: [0, 3, 700, length] } }),
    ];
    for (const kind of kinds) {
      for (const length of [40_900, 40_001])
        await check(sorter, { ...kind(length), keys: PATTERNS.hard('f32', length, random) });
    }
  },

  'one rank does not disturb another': () => {
    const keys = Float32Array.from(ramp(101), (i) => (i * 37) % 101);
    return answersAtAnySize(
      { op: 'quantiles', keys, qs: [0, 0.05, 0.95, 1] },
      Float64Array.of(0, 5, 95, 100),
    );
  },

  'a quantile beside an infinity is not NaN': () =>
    answersAtAnySize(
      { op: 'quantiles', keys: f32(1, Infinity, -Infinity), qs: [0.25, 0.5] },
      Float64Array.of(-Infinity, 1),
    ),

  async 'null is not stored as an extreme key'() {
    const tableOf = (length) => {
      const repeated = (...bytes) => Uint8Array.from(ramp(length), (i) => bytes[i % 4]);
      return {
        op: 'argsortBy',
        keys: [{ keys: repeated(0, 255, 9, 255), validity: repeated(0, 1, 1, 1) }],
      };
    };
    await answers(tableOf(4), u32(2, 1, 3, 0));
    for (const length of grownLengths()) await check(await ownSorter(), tableOf(length));
  },

  async 'the result is written when every pass can be skipped'(random) {
    const length = 100_000;
    await answers({ op: 'argsort', keys: PATTERNS.equal('u32', length) }, ramp(length));
    const keys = PATTERNS.random('u32', length, random);
    await answers({ op: 'argsort', keys, options: { keyBits: 0 } }, ramp(length));
    // Radix sorts look for constant digits only in 64-bit keys, or in millions of keys.
    const options = { algorithm: 'radix' };
    await answers({ op: 'argsort', keys: PATTERNS.equal('u64', length), options }, ramp(length));
    if (ON_HARDWARE)
      await answers({ op: 'argsort', keys: PATTERNS.equal('u32', 1 << 21) }, ramp(1 << 21));
  },

  async 'data need not be whole words'() {
    const call = { op: 'sort', keys: Uint16Array.of(9, 1, 5) };
    await answersAtAnySize(call, Uint16Array.of(1, 5, 9));
    await checkJob(await ownSorter(), call);
  },

  async 'no race shows in repeated runs'() {
    const call = { op: 'argsort', keys: floatRamp(50_000).map((i) => i % 5) };
    const expected = ramp(50_000).map((i) => (i % 10_000) * 5 + Math.floor(i / 10_000));
    for (let run = ON_HARDWARE ? 200 : 3; run > 0; run--)
      await check(await ownSorter(), call, { expected });
  },

  async 'a bad rank is refused'() {
    const sorter = await ownSorter();
    for (const k of [NaN, 1.5])
      await assertRejects(() => sorter.topk(f32(1, 2, 3), k), RangeError, 'k', String(k));
  },
};

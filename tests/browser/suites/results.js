// Every call, key type, layout and algorithm against the reference.
//
// A software adapter takes seconds to turn one kernel into machine code. There, every variant
// passes the browser's shader compiler, but only some are run. On hardware all are run.

import { createSorter } from 'wgsort';
import { DTYPES, PATTERNS } from '../../support/patterns.js';
import { invoke } from '../../support/reference.js';
import { assert, assertEqual, checkAll } from '../page/assert.js';
import { ALGORITHMS, makeCall, makeTable, OPS, ragged, SELECTIONS, SORTS } from '../page/calls.js';
import { ownSorter, SORTERS } from '../page/devices.js';
import { FaultyGpu } from '../page/faulty-gpu.js';
import { ON_HARDWARE } from '../page/settings.js';

const flat = (length) => ({ shape: [length] });
const everyAxis = (shape) => shape.map((_, axis) => ({ shape, axis }));
const around = (...lengths) => lengths.flatMap((length) => [length - 1, length, length + 1]);
const hard = (fixed) => ({ pattern: 'hard', ...fixed });

const SHORT = flat(301);
const LONG = flat(40_001);
/** Short, long and very long rows, in each kind of layout. */
const LAYOUTS = [
  ...[SHORT, flat(5001), LONG, { shape: [37, 33] }, { shape: [3, 1025] }, { shape: [7, 5001] }],
  ...[
    { shape: [2, 513, 3], axis: 1 },
    { shape: [4099, 3], axis: 0 },
  ],
  ragged([0, 1, 0, 7, 64, 513, 0, 3001, 34_001, 2, 0]),
];
const BOUNDARY_LENGTHS = [0, 1, 2, 700, ...around(512, 1024, 1280, 1536, 2048, 3840, 4096), 65_537];
const MANY_ROWS = [
  { shape: [66_000, 2] },
  ragged(Array.from({ length: 66_000 }, (_, row) => row % 3)),
];

/** One key type for each way in which kernels read keys. */
const KEY_FORMATS = ['f32', 'u64', 'i32', 'f64', 'bf16', 'i16', 'u8'];

/** Goes round `choices`, from a random start. */
function inTurn(random, choices) {
  let turn = random.below(choices.length);
  return () => choices[turn++ % choices.length];
}

function everyKernel(random, dtype) {
  const nextSort = inTurn(random, SORTS);
  return LAYOUTS.flatMap((layout) => [
    ...ALGORITHMS.map((algorithm) =>
      makeCall(random, nextSort(), dtype, layout, hard({ algorithm })),
    ),
    ...[...SELECTIONS, 'quantiles'].map((op) => makeCall(random, op, dtype, layout, hard())),
  ]);
}

/** The sorts that `'auto'` takes, whose tiles and ranking depend most on the device. */
function usualSorts(random) {
  const sort = (layout, algorithm) => makeCall(random, 'sort', 'f32', layout, hard({ algorithm }));
  return [sort(SHORT, 'merge'), sort(LONG, 'merge'), sort(LONG, 'radix')];
}

/** Has the browser check the WGSL of every kernel that the calls need, and builds no pipeline. */
async function compileOnly(device, calls) {
  const gpu = new FaultyGpu(device, { asHardware: true });
  const modules = new Map();
  gpu.onCall = ({ method, proceed, args: [descriptor] }) => {
    if (method === 'device.createComputePipelineAsync') return new Promise(() => {});
    if (method !== 'device.createShaderModule') return proceed();
    modules.set(descriptor.code, proceed());
    return modules.get(descriptor.code);
  };
  const sorter = await createSorter({ gpu, backend: 'gpu' });
  const waiting = Promise.allSettled(calls.map((call) => invoke(sorter, call)));
  // A kernel is put together once the device has answered for its layout.
  for (let before = -1; before < modules.size || modules.size === 0; ) {
    before = modules.size;
    await device.queue.onSubmittedWorkDone();
  }
  for (const module of modules.values()) {
    const { messages } = await module.getCompilationInfo();
    assertEqual(
      messages.map(({ message }) => message).join('\n'),
      '',
      `messages for ${module.label}`,
    );
  }
  sorter.destroy();
  await waiting;
  return modules.size;
}

const tests = {};

for (const [device, makeSorter] of Object.entries(SORTERS)) {
  const isMain = makeSorter === ownSorter;
  for (const dtype of ON_HARDWARE ? KEY_FORMATS.slice(0, isMain ? Infinity : 2) : ['f32']) {
    const isWhole = ON_HARDWARE || isMain;
    tests[`${isWhole ? 'every kernel' : 'the usual sorts'} for ${dtype}, on ${device}`] = async (
      random,
    ) => checkAll(await makeSorter(), isWhole ? everyKernel(random, dtype) : usualSorts(random));
  }

  tests[`the kernels of every key type compile, on ${device}`] = async (random) => {
    const calls = KEY_FORMATS.flatMap((dtype) => everyKernel(random, dtype));
    const count = await compileOnly((await makeSorter()).device, calls);
    assert(count > 10 * KEY_FORMATS.length, `only ${count} kernels were compiled`);
    return `${count} kernels`;
  };
}

for (const algorithm of ALGORITHMS) {
  tests[`${algorithm} at every boundary length and on every axis`] = async (random) => {
    const nextSort = inTurn(random, SORTS);
    const nextPattern = inTurn(random, Object.keys(PATTERNS));
    const layouts = [
      ...BOUNDARY_LENGTHS.map(flat),
      ...everyAxis([2, 513, 3]),
      ...everyAxis([3, 5, 67, 4]),
    ];
    // Radix gives each row a workgroup, and tens of thousands of those are slow in software.
    if (ON_HARDWARE || algorithm !== 'radix') layouts.push(...MANY_ROWS);
    const calls = (ON_HARDWARE ? ['f32', 'i32', 'u32'] : ['f32']).flatMap((dtype) =>
      layouts.map((layout) =>
        makeCall(random, nextSort(), dtype, layout, { algorithm, pattern: nextPattern() }),
      ),
    );
    await checkAll(await ownSorter(), calls);
  };
}

async function checkOnBothBackends(calls) {
  for (const backend of ['gpu', 'cpu']) await checkAll(await ownSorter(), calls, backend);
}

export default {
  ...tests,

  'every call for every key type'(random) {
    const nextPattern = inTurn(random, Object.keys(PATTERNS));
    const layouts = [SHORT, { shape: [5, 33] }, { shape: [3, 33, 2], axis: 1 }];
    const callsOf = (dtype, op) =>
      layouts.map((layout) => makeCall(random, op, dtype, layout, { pattern: nextPattern() }));
    return checkOnBothBackends(DTYPES.flatMap((dtype) => OPS.flatMap((op) => callsOf(dtype, op))));
  },

  'selection on both sides of each threshold, for the first, middle and last rank'(random) {
    const nextOp = inTurn(random, SELECTIONS);
    const nextPattern = inTurn(random, [
      'hard',
      'equal',
      'all bits set',
      'low half varies',
      'random',
    ]);
    const callOn = (layout, fixed) =>
      makeCall(random, nextOp(), 'f32', layout, { pattern: nextPattern(), ...fixed });
    const calls = [1, 2, ...around(512, 1024, 2048, 16_384)].flatMap((length) =>
      [0, 1, length >> 1, length].map((k) =>
        callOn({ shape: [2, length] }, { k, kth: Math.min(k, length - 1) }),
      ),
    );
    return checkOnBothBackends([...calls, ...MANY_ROWS.map((layout) => callOn(layout))]);
  },

  'few and many quantiles'(random) {
    const layouts = [flat(0), flat(5001), { shape: [33, 3], axis: 0 }, ragged([0, 1, 700])];
    const calls = [0, 1, 8, 9, 101].flatMap((length) => {
      const qs = Array.from({ length }, () => random.below(1001) / 1000);
      return layouts.map((layout) => makeCall(random, 'quantiles', 'f32', layout, hard({ qs })));
    });
    return checkOnBothBackends(calls);
  },

  'values of every type move bit for bit'(random) {
    const layouts = [SHORT, { shape: [33, 3], axis: 0 }, ragged([3, 0, 700])];
    const callsOf = (valueDtype) =>
      layouts.map((layout) => makeCall(random, 'sortByKey', 'f32', layout, { valueDtype }));
    return checkOnBothBackends(DTYPES.flatMap(callsOf));
  },

  'keyBits orders by the low bits alone'(random) {
    const callsOf = (dtype, widths, layouts = [SHORT, LONG]) =>
      widths.flatMap((keyBits) =>
        layouts.map((layout) =>
          makeCall(random, 'sortWithIndices', dtype, layout, { keyBits, pattern: 'random' }),
        ),
      );
    return checkOnBothBackends([
      ...callsOf('u32', [0, 1, 8, 13, 24, 32]),
      ...callsOf('u64', [5, 33, 64], ON_HARDWARE ? [SHORT, LONG] : [SHORT]),
    ]);
  },

  'tables of mixed columns, with nulls and selected rows': (random) =>
    checkOnBothBackends(
      [1, 301, 301, 700, ...(ON_HARDWARE ? [5001, 40_001] : [])].map((length) =>
        makeTable(random, ['u32', 'f32', 'u64'], length),
      ),
    ),
};

// `explain` and `trace`.

import { PATTERNS } from '../../support/patterns.js';
import { gather, reference } from '../../support/reference.js';
import { assert, assertEqual, assertRejects, assertSame, checkAll } from '../page/assert.js';
import { ALGORITHMS, makeCall, ragged } from '../page/calls.js';
import { guestSorter, ownSorter } from '../page/devices.js';

/** The stages of a call, each checked to be a labelled arrangement of every row. */
async function stagesOf(sorter, call) {
  const { op, keys, k, kth, options } = call;
  const stages = await Array.fromAsync(sorter.trace(keys, { op, k, kth, ...options }));
  assert(stages.length > 0, 'the trace has no stage');
  const { shape, axis, offsets } = options;
  const sortRows = (indices) =>
    reference({ op: 'sort', keys: indices, options: { shape, axis, offsets } });
  const positions = sortRows(reference({ op: 'argsort', keys, options: { shape, axis, offsets } }));
  for (const { label, indices } of stages) {
    assert(typeof label === 'string' && label !== '', 'a stage has no label');
    assertSame(sortRows(indices), positions, `the positions in stage "${label}"`);
  }
  return stages.map((stage) => stage.indices);
}

const LAYOUT_SPECS = [
  { shape: [100] },
  { shape: [100_000] },
  { shape: [2, 5000, 3], axis: 1 },
  { shape: [9000], segments: 7 },
];

export default {
  async 'explain shows a forced algorithm on every layout, and runs nothing'() {
    const sorter = await ownSorter();
    sorter.trim();
    const before = JSON.stringify(sorter.stats());
    for (const algorithm of ALGORITHMS) {
      for (const layout of LAYOUT_SPECS) {
        const plan = sorter.explain({ op: 'argsort', dtype: 'f32', algorithm, ...layout });
        assertEqual(Object.keys(plan).sort().join(), 'algorithm,dispatches,scratchBytes', 'fields');
        assertEqual(plan.algorithm, algorithm, `the algorithm for ${layout.shape}`);
        assert(plan.dispatches > 0, 'the plan has no dispatch');
      }
    }
    assertEqual(JSON.stringify(sorter.stats()), before, 'stats');
  },

  async 'dispatches are few, and do not grow with the rows'() {
    const sorter = await guestSorter();
    const dispatches = (spec) =>
      sorter.explain({ op: 'sortWithIndices', dtype: 'f32', ...spec }).dispatches;
    assertEqual(dispatches({ shape: [100] }), 1, 'one short row');
    assertEqual(dispatches({ shape: [100_000, 100] }), 1, 'many short rows');
    assertEqual(
      dispatches({ op: 'argpartition', kth: 9, shape: [2048, 8192] }),
      1,
      'a selection on many rows',
    );
    assert(
      dispatches({ shape: [1_000_000], algorithm: 'bitonic' }) <= 82,
      'bitonic takes too many',
    );
    assert(dispatches({ shape: [1024, 1024], algorithm: 'merge' }) <= 2, 'merge takes too many');
    const segmented = (segments) => dispatches({ shape: [1_000_000], segments });
    assert(segmented(500_000) <= segmented(10), 'more ragged rows take more dispatches');
  },

  async 'a trace of each algorithm ends in the sorted order'(random) {
    const sorter = await ownSorter();
    for (const algorithm of ALGORITHMS) {
      for (const layout of [
        { shape: [300] },
        { shape: [100, 3], axis: 0 },
        ragged([120, 0, 180]),
      ]) {
        const call = makeCall(random, 'argsort', 'f32', layout, { algorithm, pattern: 'random' });
        const stages = await stagesOf(sorter, call);
        assertSame(stages.at(-1), reference(call), `the last stage of ${algorithm}`);
        assert(
          new Set(stages.map(String)).size >= 4,
          `${algorithm} shows only ${stages.length} stages`,
        );
      }
    }
  },

  async 'a long row is sorted by sample, and traced so'(random) {
    const sorter = await guestSorter();
    const spec = { op: 'argsort', dtype: 'f32', shape: [20_001] };
    assertEqual(sorter.explain(spec).algorithm, 'sample', 'the algorithm of a long row');
    const call = (length, algorithm) =>
      makeCall(random, 'argsort', 'f32', { shape: [length] }, { algorithm, pattern: 'hard' });
    await checkAll(sorter, [call(20_001, 'auto'), call(300, 'sample')]);

    const traced = call(300, 'sample');
    const stages = await stagesOf(sorter, traced);
    assertSame(stages.at(-1), reference(traced), 'the last stage');
    assert(new Set(stages.map(String)).size >= 4, `it shows only ${stages.length} stages`);
  },

  async 'a trace of radix shows the order after each digit'(random) {
    const keys = PATTERNS.random('u32', 300, random);
    const stages = await stagesOf(await ownSorter(), {
      op: 'argsort',
      keys,
      options: { algorithm: 'radix' },
    });
    const byLowBits = Array.from({ length: 33 }, (_, keyBits) =>
      String(reference({ op: 'argsort', keys, options: { keyBits } })),
    );
    for (const indices of stages)
      assert(byLowBits.includes(String(indices)), 'a stage is not ordered by low bits');
  },

  async 'a trace of a selection ends in its split'(random) {
    const sorter = await ownSorter();
    const split = makeCall(random, 'argpartition', 'f32', { shape: [300] }, { pattern: 'hard' });
    const stages = await stagesOf(sorter, split);
    assert(stages.length > 1, 'a selection shows one stage');
    assertSame(stages.at(-1), reference(split), 'the last stage');

    const best = makeCall(
      random,
      'topk',
      'f32',
      { shape: [300] },
      { pattern: 'hard', k: 20, sorted: false },
    );
    const winners = (await stagesOf(sorter, best)).at(-1).slice(0, 20).sort();
    assertSame(
      { indices: winners, values: gather(best.keys, winners) },
      reference(best),
      'the winners',
    );
  },

  async 'a trace reads its spec when it is made'() {
    const spec = { op: 'sort', shape: [2, 2] };
    const trace = (await ownSorter()).trace(Float32Array.of(3, 1, 2, 0), spec);
    spec.shape.splice(0, 2, 4);
    spec.descending = true;
    const stages = await Array.fromAsync(trace);
    assertSame(stages.at(-1).indices, Uint32Array.of(1, 0, 1, 0), 'the last stage');
  },

  async 'a trace that is left early, or refused, holds no memory'(random) {
    const sorter = await ownSorter();
    const keys = PATTERNS.random('f32', 300, random);
    sorter.trim();
    const { gpuBytes } = sorter.stats();
    for await (const _ of sorter.trace(keys, { op: 'sort', algorithm: 'merge' })) break;
    await assertRejects(
      () => Array.fromAsync(sorter.trace(keys, { op: 'partition', kth: 301 })),
      RangeError,
      'kth',
    );
    sorter.trim();
    assertEqual(sorter.stats().gpuBytes, gpuBytes, 'gpuBytes');
  },
};

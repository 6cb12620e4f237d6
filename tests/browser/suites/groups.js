// Groups, distinct values, ranks and searches on both backends. Their known answers are in
// columns.js. Key types are few, as each new kernel takes a software adapter seconds.

import { columnReference } from '../../support/column-reference.js';
import {
  columnCall,
  plainColumn,
  searchCall,
  TIES,
  tableCall,
  validityOf,
} from '../../support/columns.js';
import { PATTERNS } from '../../support/patterns.js';
import { assertEqual, assertSame } from '../page/assert.js';
import { blankLike, ragged } from '../page/calls.js';
import { callOnGpu, callsAdded, checkBothBackends } from '../page/columns.js';
import { ownSorter } from '../page/devices.js';
import { delay, distance } from '../page/flights.js';

const SHORT = 301;
const LONG = 40_001;

export default {
  async 'few and many distinct values, in short and long columns'(random) {
    for (const length of [1, SHORT, 1025, 4097, LONG]) {
      for (const pattern of [random.pick(['equal', 'extremes']), 'hard']) {
        const source = { keys: PATTERNS[pattern]('f32', length, random) };
        if (random.below(2)) source.validity = validityOf(random, length, 10);
        await checkBothBackends(tableCall(random, [source], 'groupBy'));
        for (const op of ['unique', 'rank'])
          await checkBothBackends(columnCall(random, op, source, { flat: true }));
      }
    }
  },

  async 'keys of 64 bits that differ in only one half'(random) {
    for (const pattern of ['low half varies', 'high half varies']) {
      const some = PATTERNS[pattern]('f64', 50, random);
      const source = { keys: Float64Array.from({ length: SHORT }, () => random.pick(some)) };
      for (const op of ['unique', 'rank'])
        await checkBothBackends(columnCall(random, op, source, { flat: true }));
      await checkBothBackends(searchCall(random, source, { needles: some }));
    }
  },

  async 'each rule for ties, on each layout'(random) {
    for (const [length, layout] of [
      [SHORT, {}],
      [3078, { shape: [2, 513, 3], axis: 1 }],
      [5740, ragged([0, 40, 5000, 0, 700, 0])],
    ]) {
      const keys = PATTERNS[random.pick(['extremes', 'hard'])]('f32', length, random);
      for (const ties of TIES) {
        const options = { ...layout, ties, descending: random.below(2) === 1 };
        await checkBothBackends({ op: 'rank', keys, options });
      }
    }
  },

  async 'groups by text and numbers serve the next call'(random) {
    const columns = [
      plainColumn(random, 'words', SHORT, { distinct: 4, nulls: 10 }),
      { keys: PATTERNS.sawtooth('f32', SHORT), descending: true },
    ];
    await checkBothBackends({ op: 'groupBy', keys: columns });
    const groups = await (await ownSorter()).groupBy(columns);
    const source = { keys: PATTERNS.hard('f32', SHORT, random), groups };
    for (const op of ['quantiles', 'topk', 'sortWithIndices', 'rank']) {
      const call = columnCall(random, op, source, { flat: true });
      await checkBothBackends(op === 'topk' ? { ...call, k: 20 } : call);
    }
  },

  async 'flights, in more rows than any size at which methods change'(random) {
    const keys = Float32Array.from(random.pick([distance, delay]).subarray(0, 131_073));
    await checkBothBackends({ op: 'unique', keys });
    await checkBothBackends({ op: 'rank', keys, options: { ties: 'average' } });
  },

  async 'searches with few needles and with many'(random) {
    for (const [length, count] of [
      [1, 1],
      [SHORT, 2],
      [SHORT, LONG],
      [LONG, SHORT],
    ]) {
      const pool = PATTERNS.hard('f32', length + count, random);
      const source = { keys: pool.slice(0, length) };
      await checkBothBackends(searchCall(random, source, { needles: pool.slice(length) }));
    }
    const needles = PATTERNS.extremes('f32', 5, random);
    await checkBothBackends({ op: 'searchsorted', keys: new Float32Array(0), needles });
    await checkBothBackends({
      op: 'searchsorted',
      keys: Float32Array.of(1),
      needles: needles.slice(5),
    });
  },

  async 'a search among nulls'(random) {
    const [keys, validity] = [PATTERNS.hard('f32', SHORT, random), validityOf(random, SHORT, 10)];
    await checkBothBackends(searchCall(random, { keys, validity }, { needles: keys }));
  },

  async 'a search for a few needles leaves both backends alone'() {
    const sorter = await ownSorter();
    const call = {
      op: 'searchsorted',
      keys: PATTERNS.rising('f32', LONG),
      needles: Float32Array.of(9, 0.5),
    };
    for (const backend of ['auto', 'cpu']) {
      const added = await callsAdded(sorter, call, Uint32Array.of(9, 1), { backend });
      assertEqual(added.join(), '0,0', `calls on the GPU and the CPU under '${backend}'`);
    }
  },

  async 'the GPU writes ranks and places to out'(random) {
    const keys = PATTERNS.hard('f32', SHORT, random);
    for (const call of [{ op: 'rank', keys }, searchCall(random, { keys }, { needles: keys })]) {
      const expected = columnReference(call);
      const out = blankLike(expected);
      await callOnGpu(await ownSorter(), { ...call, options: { ...call.options, out } }, expected);
      const withOneNaN = (array) => array.map((value) => (Number.isNaN(value) ? NaN : value));
      assertSame(withOneNaN(out), expected, `the out of ${call.op}`);
    }
  },
};

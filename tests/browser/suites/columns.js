// Plain arrays, Arrow vectors and objects on both backends. tests/columns covers them more widely
// on the CPU; here shapes and sizes are few, as each new kernel takes a software adapter seconds.

import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import { arrowData, arrowSource, dictionaryData, READERS } from '../../support/arrow.js';
import { CASES } from '../../support/column-cases.js';
import { assertColumnResult, columnReference, invokeWith } from '../../support/column-reference.js';
import {
  COLLATORS,
  columnCall,
  listOf,
  objectsCall,
  opsFor,
  plainColumn,
  plainSource,
  tableCall,
  typedSource,
} from '../../support/columns.js';
import { assert, assertEqual, assertSame } from '../page/assert.js';
import { blankLike } from '../page/calls.js';
import { checkBothBackends } from '../page/columns.js';
import { ownSorter } from '../page/devices.js';
import { delay, distance, records, time } from '../page/flights.js';
import { countTurns, someTurns } from '../page/turns.js';

const SHORT = 210;
const LONG = 40_000;

/** Makes the call on the CPU, and aborts it at turn `target`, if it has one. Returns its turns. */
async function abortAtTurn(call, expected, target) {
  const [sorter, controller, reason] = [await ownSorter(), new AbortController(), { target }];
  const out = ArrayBuffer.isView(expected) ? blankLike(expected) : undefined;
  let outcome;
  let isPastStopping = true;
  const onTurn = (turn) => {
    if (turn !== target) return;
    isPastStopping = out !== undefined && out[0] !== blankLike(expected)[0];
    controller.abort(reason);
  };
  const turns = await countTurns(
    async () => {
      const options = { backend: 'cpu', signal: controller.signal, out };
      [outcome] = await Promise.allSettled([invokeWith(sorter, call, options)]);
    },
    { onTurn },
  );
  if (isPastStopping) {
    assert(outcome.status === 'fulfilled', `rejected with ${outcome.reason?.stack}`);
    assertColumnResult(call, outcome.value, expected);
    return turns;
  }
  assertEqual(outcome.reason, reason, `the rejection at turn ${target}`);
  assertEqual(turns, target + 1, 'turns taken');
  if (out) assertSame(out, blankLike(expected), `out, after an abort at turn ${target}`);
  return turns;
}

const words = (random, length, distinct = Infinity) =>
  plainColumn(random, 'words', length, { distinct, nulls: 5 });
const fromArrow = (data, library = 'Arrow JS') => arrowSource(data, READERS[library]);

const LONG_CALLS = {
  objects: () => ({ op: 'sortBy', keys: records, by: ['origin', (flight) => -flight.delay] }),
  'distinct text': (random) => ({ op: 'argsort', keys: words(random, LONG) }),
  'text under a collator': (random) => ({
    op: 'argsort',
    keys: words(random, LONG >> 5),
    options: { collator: COLLATORS.sv },
  }),
  'Arrow text': (random) => ({
    op: 'argsortBy',
    keys: [fromArrow(arrowData(random, 'Utf8', LONG, { distinct: Infinity, nulls: 5 })).keys],
  }),
  groups: (random) => ({ op: 'groupBy', keys: [words(random, LONG, 50), delay.slice(0, LONG)] }),
  'distinct values': () => ({ op: 'unique', keys: time }),
  ranks: () => ({ op: 'rank', keys: time, options: { ties: 'average' } }),
  needles: (random) => {
    const keys = columnReference({ op: 'sort', keys: words(random, 1000) });
    return { op: 'searchsorted', keys, needles: words(random, LONG >> 2) };
  },
};

const tests = {};

for (const [name, cases] of Object.entries(CASES)) {
  tests[name] = async () => {
    for (const { call, expected } of cases) await checkBothBackends(call, expected);
  };
}

for (const [name, make] of Object.entries(LONG_CALLS)) {
  tests[`a long call on ${name} gives turns, and stops at any`] = async (random) => {
    const call = make(random);
    const expected = columnReference(call);
    const turns = await abortAtTurn(call, expected);
    assert(turns >= 3, `only ${turns} turns`);
    for (const target of someTurns(random, turns)) await abortAtTurn(call, expected, target);
    return `${turns} turns`;
  };
}

export default Object.assign(tests, {
  async 'every call, on a random column'(random) {
    const sources = [
      () => typedSource(random, SHORT, 'f32'),
      () => plainSource(random, SHORT),
      () => fromArrow(arrowData(random, random.pick(['Int32', 'Utf8', 'Decimal128']), SHORT)),
      () => fromArrow(dictionaryData(random, 'Timestamp ms', SHORT), 'flechette'),
    ];
    for (const op of opsFor({ quantities: true })) {
      let source;
      do source = random.pick(sources)();
      while (!opsFor(source).includes(op));
      await checkBothBackends(columnCall(random, op, source));
    }
  },

  async 'random tables and objects, whole and in pages'(random) {
    for (let round = 0; round < 4; round++) {
      const columns = [words(random, SHORT, 5), plainColumn(random, 'mixed', SHORT)];
      await checkBothBackends(objectsCall(random, columns));
      const levels = fromArrow(dictionaryData(random, 'Utf8', SHORT, { ordered: true }));
      await checkBothBackends(tableCall(random, [levels, typedSource(random, SHORT, 'f32')]));
    }
  },

  async 'flights as objects'() {
    const expected = records.toSorted(
      (a, b) => (a.origin > b.origin) - (a.origin < b.origin) || b.delay - a.delay,
    );
    const call = {
      op: 'sortBy',
      keys: records,
      by: ['origin', { key: 'delay', descending: true }],
    };
    await checkBothBackends(call, expected);
    const options = { skip: 9000, limit: 100 };
    await checkBothBackends({ ...call, options }, expected.slice(9000, 9100));
  },

  async 'flights as Arrow'(random) {
    const file = new Uint8Array(await (await fetch('/data/flights-200k.arrow')).arrayBuffer());
    const expected = Uint32Array.from(
      listOf(delay.length, (row) => row).sort(
        (a, b) => distance[a] - distance[b] || delay[b] - delay[a],
      ),
    );
    const table = random.pick([arrow, flechette]).tableFromIPC(file);
    const keys = [table.getChild('distance'), { keys: table.getChild('delay'), descending: true }];
    await checkBothBackends({ op: 'argsortBy', keys }, expected);
  },

  async "turns come while the caller's own code runs, not only after"(random) {
    const [sorter, keys] = [await ownSorter(), words(random, LONG)];
    let [runs, longest] = [0, 0];
    const counted =
      (action) =>
      (...args) => {
        longest = Math.max(longest, ++runs);
        return action(...args);
      };
    const onTurn = () => {
      runs = 0;
    };
    const collator = { compare: counted(COLLATORS.en.compare) };
    const by = { key: counted((item) => item), collator };
    await countTurns(() => sorter.sortBy(keys, by, { backend: 'cpu' }), { onTurn });
    assert(longest > 0 && longest <= LONG / 2, `${longest} runs between two turns`);
  },
});

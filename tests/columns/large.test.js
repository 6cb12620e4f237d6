// Sizes at which other methods start: text with repeats against distinct text, and pages that are
// found by sampling.

import { ARROW_TYPES, arrowData, arrowSource, dictionaryData, READERS } from '../support/arrow.js';
import { columnReference } from '../support/column-reference.js';
import {
  COLLATORS,
  columnCall,
  listOf,
  objectsCall,
  opsFor,
  PLAIN,
  plainColumn,
  plainSource,
  TEXT,
  typedSource,
  validityOf,
} from '../support/columns.js';
import { check, randomTest } from './harness.js';

const longLength = (random) => 20_000 + random.below(random.pick([5000, 20_000, 50_000]));

for (const kind of Object.keys(PLAIN)) {
  randomTest(`long plain arrays of ${kind}`, async (random) => {
    for (const distinct of [random.pick([30, 300, 5000]), Infinity]) {
      const source = plainSource(random, longLength(random), kind, { distinct, nulls: 3 });
      const call = columnCall(random, random.pick(opsFor(source)), source);
      // Collators are slow, and have their own test. A search needs the one that sorted its rows.
      const collator = call.op === 'searchsorted' ? call.options.collator : undefined;
      await check({ ...call, options: { ...call.options, collator } });
    }
  });
}

randomTest('long typed arrays with validity', async (random) => {
  for (const op of opsFor({ quantities: true })) {
    const length = 66_000 + random.below(9000);
    const validity = validityOf(random, length, random.pick([1, 50]));
    await check(columnCall(random, op, { ...typedSource(random, length), validity }));
  }
});

randomTest('long Arrow vectors', async (random) => {
  for (const name of ['Utf8', 'Utf8View', 'Decimal128', random.pick(Object.keys(ARROW_TYPES))]) {
    const make = random.pick([arrowData, arrowData, dictionaryData]);
    const source = arrowSource(make(random, name, 21_000, { nulls: 3 }), READERS['Arrow JS'], [3]);
    await check(columnCall(random, 'sortWithIndices', source, { flat: true }));
  }
});

randomTest('long text under a collator', async (random) => {
  for (const [kind, distinct] of [
    ['words', 700],
    ['words', Infinity],
    [random.pick(['ascii', 'numerals', 'one prefix']), Infinity],
  ]) {
    const keys = plainColumn(random, kind, 25_000, { distinct, nulls: 2 });
    await check({
      op: 'argsort',
      keys,
      options: { collator: random.pick(Object.values(COLLATORS)) },
    });
  }
});

randomTest('text that repeats at first and then does not, and the reverse', async (random) => {
  const keys = listOf(150_000, (row) => (row < 70_000 ? `${row % 9}` : TEXT.ascii(random)));
  await check({ op: 'argsort', keys });
  await check({ op: 'argsort', keys: keys.toReversed(), options: { descending: true } });
});

randomTest('many objects', async (random) => {
  const columns = [
    plainColumn(random, 'words', 40_000, { distinct: 20, nulls: 5 }),
    plainColumn(random, 'dates', 40_000, { distinct: 500, nulls: 5 }),
    plainColumn(random, 'mixed', 40_000, { nulls: 5 }),
  ];
  await check({ ...objectsCall(random, columns), options: {} });
});

/** First columns that mislead a sample, or leave the page to the second column. */
const LEADING = {
  'distinct numbers': (random, length) => Float64Array.from({ length }, random.word),
  'rising numbers': (_, length) => listOf(length, (row) => row),
  'a period of 64': (_, length) => Int32Array.from({ length }, (_, row) => (row % 64 ? row : -row)),
  'one value but for a few': (random, length) =>
    listOf(length, () => (random.below(3000) ? 5 : random.below(10))),
  'three words': (random, length) => listOf(length, () => random.pick(['b', 'a', 'c', null])),
  'distinct text': (random, length) =>
    plainColumn(random, 'ascii', length, { distinct: Infinity, nulls: 1 }),
  'mostly nulls': (random, length) => plainColumn(random, 'numbers', length, { nulls: 99 }),
  'a rare other kind': (random, length) =>
    listOf(length, () => (random.below(9000) ? random.word() : random.pick([true, 'text', -1n]))),
};

for (const [name, make] of Object.entries(LEADING)) {
  randomTest(`pages of a long table led by ${name}`, async (random) => {
    const length = 70_000 + random.below(random.pick([10_000, 80_000]));
    const order = { descending: random.below(2) === 1, nulls: random.pick(['first', 'last']) };
    const keys = [{ keys: make(random, length), ...order }, listOf(length, () => random.below(50))];
    const rows = random.below(3)
      ? undefined
      : Uint32Array.from({ length }, () => random.below(length));
    const whole = columnReference({ op: 'argsortBy', keys, options: { rows } });
    const items = listOf(length, (row) => ({ first: keys[0].keys[row], second: keys[1][row] }));
    const by = [{ key: 'first', ...order }, 'second'];
    for (const [skip, limit] of [
      [0, 100],
      [random.below(length), 100],
      [length - 40, 100],
      [random.below(length), random.pick([1, 3000, length >> 1, Infinity])],
    ]) {
      const [options, page] = [{ rows, skip, limit }, whole.slice(skip, skip + limit)];
      await check({ op: 'argsortBy', keys, options }, page);
      await check(
        { op: 'sortBy', keys: items, by, options },
        Array.from(page, (row) => items[row]),
      );
    }
  });
}

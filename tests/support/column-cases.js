// Small columns that a conversion to typed arrays easily gets wrong, with their answers written out.
// Loads in Node and in a page.

import * as arrow from 'apache-arrow';
import { chunkOf, dictionaryChunk, READERS, streamOf } from './arrow.js';

const order = (keys, rows, options) => ({
  call: { op: 'argsort', keys, options },
  expected: Uint32Array.from(rows),
});
const median = (keys, value) => ({
  call: { op: 'quantiles', keys, qs: [0.5] },
  expected: Float64Array.of(value),
});

const PLAIN_CASES = {
  'a null is not 0': [order([5, null, -2], [2, 0, 1])],
  'a null stays last in descending order': [
    order([4, null, 11, 7], [2, 3, 0, 1], { descending: true }),
  ],
  'a null is not a word': [order(['pear', null, 'fig', 'zest'], [2, 0, 3, 1])],
  'a null is not 1970': [order([new Date('2031-01-01'), null, new Date('1955-01-01')], [2, 0, 1])],
  'bigints among numbers': [order([7n, 2.5, null, -1n], [3, 1, 0, 2])],
  'numbers among text': [order([30, 'pear', 4, 'fig', -1], [4, 2, 0, 3, 1])],
  'text goes by code point': [order(['\u{1F680}', '\uFF21', 'z'], [2, 1, 0])],
};

const ranked = (keys, ties, ranks) => ({
  call: { op: 'rank', keys, options: { ties } },
  expected: Float64Array.from(ranks),
});
const found = (keys, needles, side, places) => ({
  call: { op: 'searchsorted', keys, needles, options: { side } },
  expected: typeof places === 'number' ? places : Uint32Array.from(places),
});

const groups = {
  rows: Uint32Array.of(1, 4, 5, 0, 3, 2),
  offsets: Uint32Array.of(0, 3, 5, 6),
  keys: [[1, 2, null]],
};
const scores = [50, 20, 50, 70, 10];

const GROUP_CASES = {
  'medians by group': [
    { call: { op: 'groupBy', keys: [[2, 1, null, 2, 1, 1]] }, expected: groups },
    {
      call: { op: 'quantiles', keys: [10, 7, 99, 20, 1, 4], qs: [0.5], options: { groups } },
      expected: Float64Array.of(4, 15, 99),
    },
  ],
  'ranks with ties': [
    ranked(scores, undefined, [2, 1, 2, 4, 0]),
    ranked(scores, 'dense', [2, 1, 2, 3, 0]),
    ranked(scores, 'average', [2.5, 1, 2.5, 4, 0]),
    ranked(scores, 'max', [3, 1, 3, 4, 0]),
    ranked(scores, 'ordinal', [2, 1, 3, 4, 0]),
  ],
  'the zeros are one value, and so are NaNs': [
    {
      call: { op: 'unique', keys: Float64Array.of(0, NaN, -0, 2, NaN) },
      expected: {
        values: Float64Array.of(0, 2, NaN),
        counts: Uint32Array.of(2, 1, 2),
        indices: Uint32Array.of(0, 3, 1),
      },
    },
  ],
  'a search among ties and NaN': [
    found(Float32Array.of(1, 4, 4, NaN), Float32Array.of(4, NaN, 9), 'left', [1, 3, 3]),
    found(Float32Array.of(1, 4, 4, NaN), Float32Array.of(4, NaN, 9), 'right', [3, 4, 3]),
  ],
  'a needle is not rounded to the keys': [
    found(Float32Array.of(0.1, 0.3, 0.7), 0.3, 'right', 1),
    found(Float32Array.of(0.1, 0.3, 0.7), Float64Array.of(0.3), 'right', [1]),
    found(Int32Array.of(1, 2, 3), 2.5, undefined, 2),
  ],
};

function arrowCases(read) {
  const column = (name, values) => read(streamOf([chunkOf(name, values)]));
  const dictionary = (name, entries, codes, form) =>
    read(streamOf([dictionaryChunk([chunkOf(name, entries)], codes, form)]));
  const byValue = (name, [low, high]) => order(column(name, [high, null, low]), [2, 0, 1]);

  const cents = chunkOf('Decimal128 of cents', [1250n, -125n, 300n]);
  const [prices, counts] = [read(streamOf([cents])), column('Int32', [40n, null, 10n, null, 30n])];
  const levels = dictionary('Utf8', ['low', 'medium', 'high'], [2, 0, 1], { ordered: true });
  const halves = arrow.vectorFromArray([1.5, -2, 0.25, -0.5], new arrow.Float16());
  return {
    decimals: [order(prices, [1, 2, 0]), median(prices, 3)],
    'nulls are not counted': [
      median(counts, 30),
      {
        call: { op: 'topk', keys: counts, k: 2, options: { largest: false } },
        expected: { values: [10, 30], indices: Uint32Array.of(2, 4) },
      },
    ],
    'a dictionary of numbers': [order(dictionary('Int64', [100n, 9n, 25n], [0, 1, 2]), [1, 2, 0])],
    'a null in a dictionary': [order(dictionary('Utf8', ['b', null, 'a'], [0, 1, 2]), [2, 0, 1])],
    'an ordered dictionary': [order(levels, [1, 2, 0])],
    'dates, durations, text and booleans': [
      byValue('Date32', [-5000n, 20_000n]),
      byValue('Date64', [-86_400_000n, 8_640_000_000n]),
      byValue('Duration ms', [-3n, 2n ** 32n]),
      byValue('LargeUtf8', ['fig', 'pear']),
      byValue('Utf8View', ['a view with a buffer', 'inline']),
      byValue('Bool', [false, true]),
      byValue('Float64', [-1, 0.5]),
    ],
    'half floats': [order(read(streamOf(halves.data)), [1, 3, 2, 0])],
  };
}

/** Lists of `{ call, expected }`, by name. */
export const CASES = { ...PLAIN_CASES, ...GROUP_CASES };
for (const [library, read] of Object.entries(READERS)) {
  for (const [name, cases] of Object.entries(arrowCases(read)))
    CASES[`${library}, ${name}`] = cases;
}

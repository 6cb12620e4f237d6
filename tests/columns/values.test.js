// The objects that count as keys in plain arrays, and what a collator may answer.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import * as arrow from 'apache-arrow';
import { DateTime } from 'luxon';
import { chunkOf } from '../support/arrow.js';
import { listOf } from '../support/columns.js';
import { assertList, assertRises, LENGTHS, testEntries } from './entries.js';
import { assertRefused } from './harness.js';
import { TEMPORAL, UNORDERED } from './temporal.js';

const { Instant, ZonedDateTime, PlainDate, PlainDateTime } = TEMPORAL;
const NOW = 1_700_000_000_000;
const NANOS = BigInt(NOW) * 1_000_000n;
const moment = (time) => ({ valueOf: () => time });
const bytes = (...values) => Uint8Array.from(values);

const RISING = {
  "Luxon's dates": [-1, 0, 1, NOW].map((time) => DateTime.fromMillis(time)),
  'dates of every library': [
    moment(-0.5),
    new Date(0),
    DateTime.fromMillis(1, { zone: 'Asia/Tokyo' }),
    Instant(1_000_001n),
    runInNewContext('new Date(2)'),
    PlainDate(86_400n * 10n ** 9n),
    moment(86_400_001),
  ],
  'times a nanosecond apart': [
    Instant(-NANOS - 1n),
    Instant(-NANOS),
    PlainDateTime(NANOS - 1n),
    new Date(NOW),
    ZonedDateTime(NANOS + 1n),
    Instant(NANOS + 2n),
  ],
  'boxed numbers among numbers': [Object(-1), 0, Object(0.5), 2n, Object(3), 4],
  'binary values': [bytes(), bytes(0), bytes(0, 0), Buffer.of(2), bytes(10), bytes(200)],
  'booleans, numbers, dates, text and bytes': [
    true,
    Object(9),
    moment(1),
    '',
    '\u{1f680}',
    bytes(),
  ],
};

for (const [name, rising] of Object.entries(RISING)) {
  testEntries(`${name} are in order`, async (entry, random) => {
    const { argsort, columnOf, keep, searchsorted, sort } = entry;
    await assertRises(entry, random, rising);
    await assertRises(entry, random, rising, (keys, descending) =>
      argsort(
        columnOf(
          keys.map((key) => ({ key })),
          'key',
        ),
        { descending },
      ),
    );
    await assertRises(entry, random, rising, async (keys, descending) =>
      argsort(await keep(keys), { descending }),
    );
    (await sort(rising.toReversed())).forEach((key, at) => {
      assert.equal(key, rising[at]);
    });
    assertList(await searchsorted(rising, rising), rising.keys());
  });
}

testEntries('one time ties in all its forms, and an invalid one is a null', async ({ unique }) => {
  const forms = [new Date(NOW), moment(NOW), DateTime.fromMillis(NOW), Instant(NANOS)];
  const keys = [...forms, PlainDateTime(NANOS), DateTime.invalid('test'), moment(NaN), null];
  assertList((await unique(keys)).counts, [5, 3]);
});

testEntries('quantiles of dates are milliseconds', async ({ quantiles }) => {
  const keys = [DateTime.fromMillis(30), Instant(10_000_000n), new Date(20)];
  assertList(await quantiles(keys, [0, 0.75]), [10, 25]);
});

test('an object with no order is refused by its place', async () => {
  const decimal = new arrow.Vector([chunkOf('Decimal128', [5n])]).get(0);
  for (const key of [
    decimal,
    {},
    moment('1'),
    Object.create(null),
    Int8Array.of(1),
    ...UNORDERED,
  ]) {
    for (const length of LENGTHS) {
      const keys = listOf(length, (row) => (row === 7 ? key : row % 5));
      await assertRefused((entry) => entry.sort(keys), TypeError, /^keys\[7\] /);
    }
  }
});

test('a collator must answer with numbers', async () => {
  for (const compare of [(a, b) => a > b, () => undefined, () => '1', () => 1n, async () => 0]) {
    const collator = { compare };
    for (const length of [3, ...LENGTHS]) {
      const keys = listOf(length, (row) => `${(row * 7919) % 1009}`);
      const vector = arrow.vectorFromArray(keys);
      for (const start of [
        (entry) => entry.unique(keys, { collator }),
        (entry) => entry.sort(keys, { collator }),
        (entry) => entry.topk(keys, 1, { collator }),
        (entry) => entry.argsort(vector, { collator }),
        (entry) => entry.keep(keys, { collator }),
        (entry) => entry.searchsorted(keys, 'a', { collator }),
      ]) {
        await assertRefused(start, TypeError, /collator/, /number/);
      }
    }
  }
});

testEntries('many references to a few long strings', async ({ argsort }) => {
  const strings = listOf(20, (at) => 'x'.repeat(1099) + String.fromCharCode(97 + at));
  const order = await argsort(listOf(2_000_000, (row) => strings[19 - (row % 20)]));
  const expectedAt = (at) => 20 * (at % 100_000) + 19 - Math.floor(at / 100_000);
  assert.equal(order.length, 2_000_000);
  assert.equal(
    order.findIndex((row, at) => row !== expectedAt(at)),
    -1,
  );
});

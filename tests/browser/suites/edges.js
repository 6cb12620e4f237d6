// Input at the edges of the rules, on both backends. tests/columns has its neighbours, on the CPU.

import * as arrow from 'apache-arrow';
import { columnOf } from 'wgsort';
import { chunkOf } from '../../support/arrow.js';
import { listOf } from '../../support/columns.js';
import { assertEqual, assertRejects, assertSame, show } from '../page/assert.js';
import { onBothBackends } from '../page/columns.js';
import { ownSorter } from '../page/devices.js';

/** Checks a call's result as `show` prints it, or that of its `field`. */
const gives = (expected, start, field) =>
  onBothBackends(start, (result, backend) =>
    assertEqual(show(field ? result[field] : result), show(expected), `${start} on the ${backend}`),
  );

const vectorOf = (type, values) => new arrow.Vector([chunkOf(type, values)]);
const text = (...values) => arrow.vectorFromArray(values, new arrow.Utf8());

export default {
  async 'NaN goes to the end where nulls go'() {
    const keys = Float32Array.of(1, NaN, 3, 2);
    const validity = Uint8Array.of(1, 1, 1, 0);
    for (const [expected, order] of [
      [[2, 3, 0, 1], { descending: true }],
      [[1, 2, 3, 0], { descending: true, nan: 'largest' }],
      [[1, 0, 3, 2], { nulls: 'first' }],
      [[2, 0, 1, 3], { validity, descending: true }],
      [[3, 1, 0, 2], { validity, nulls: 'first' }],
    ]) {
      await gives(expected, (sorter, on) => sorter.argsort(keys, { ...order, ...on }));
    }
    await gives([NaN, 1, 3], (sorter, on) => sorter.sort([1, NaN, 3], { nan: 'first', ...on }));
  },

  async 'topk takes a NaN last, and no more than there are'() {
    const [keys, rows] = [Float64Array.of(1, NaN, 3, 2), Uint32Array.of(0, 1, 3)];
    await gives([3], (sorter, on) => sorter.topk(keys, 1, on), 'values');
    await gives([3, 2, 1, NaN], (sorter, on) => sorter.topk(keys, 10, on), 'values');
    await gives([2, 1, NaN], (sorter, on) => sorter.topk(keys, 10, { rows, ...on }), 'values');
  },

  async "rank in groups gives each row's rank at that row"() {
    const groups = await (await ownSorter()).groupBy([[...'babab']], {
      rows: Uint32Array.of(0, 1, 2, 3),
    });
    for (const keys of [[30, 2, 10, 1, 5], Float32Array.of(30, 2, 10, 1, 5)])
      await gives([1, 1, 0, 0, NaN], (sorter, on) => sorter.rank(keys, { groups, ...on }));
  },

  async 'paths, iterables, dates of libraries and bytes'() {
    const items = [{ u: { n: 2 } }, { u: null }, { u: { n: 1 } }];
    await gives([2, 0, 1], async (sorter, on) =>
      (await sorter.sortBy(new Set(items), 'u.n', on)).map((item) => items.indexOf(item)),
    );
    await gives([1, 2, null], (sorter, on) => sorter.sort(columnOf(items, 'u.n'), on));
    const mixed = [Uint8Array.of(0), 'a', { valueOf: () => 2 }, new Date(1), Object(9)];
    await gives([4, 3, 2, 1, 0], (sorter, on) => sorter.argsort(mixed, on));
  },

  async "Temporal's own objects, to the nanosecond"() {
    const keys = [
      Temporal.PlainDateTime.from('2024-03-01T00:00:00.000000002'),
      Temporal.ZonedDateTime.from('2024-03-01T09:00:00.000000001[Asia/Tokyo]'),
      Temporal.PlainDate.from('2024-03-01'),
      new Date('2024-03-01'),
      Temporal.Instant.from('2024-02-29T23:59:59.999999999Z'),
    ];
    await gives([4, 2, 3, 1, 0], (sorter, on) => sorter.argsort(keys, on));
    const sorter = await ownSorter();
    await assertRejects(() => sorter.sort([Temporal.Duration.from('PT1H')]), TypeError, 'keys[0]');
  },

  async 'the padding of a short Arrow column is null'() {
    const other = arrow.makeVector(new Int8Array(3));
    for (const holder of [
      new arrow.Table({ key: text('b', 'a'), other }),
      new arrow.RecordBatch({ key: text('b', 'a').data[0], other: other.data[0] }),
    ]) {
      const keys = holder.getChild('key').concat(text('d', 'c'));
      await gives([...'abcd', null], (sorter, on) => sorter.sort(keys, on));
      await gives([...'abcd', null], (sorter, on) => sorter.unique(keys, on), 'values');
    }
  },

  async 'decimals and timestamps that the GPU sorted are found again'() {
    const sorter = await ownSorter();
    const decimals = vectorOf('Decimal128 of cents', [30n, 10n, 20n]);
    const times = vectorOf('Timestamp us', [3001n, 1001n, 2001n]);
    for (const [keys, shown] of [
      [decimals, [0.1, 0.2, 0.3]],
      [times, [1.001, 2.001, 3.001]],
    ]) {
      await gives(shown, (sorter, on) => sorter.sort(keys, on));
      const places = await sorter.searchsorted(keys, shown, { rows: await sorter.argsort(keys) });
      assertSame(places, Uint32Array.of(0, 1, 2), 'the places');
    }
    assertEqual(await sorter.searchsorted(times.slice(1), 2001n), 1, 'the place of a bigint');
  },

  async 'mistakes are refused under the GPU too'() {
    const [sorter, rows] = [await ownSorter(), [{ n: 2 }, { n: 1 }]];
    const collator = { compare: (a, b) => a > b };
    await assertRejects(() => sorter.sortBy(rows, 'N'), TypeError, "did you mean 'n'");
    await assertRejects(() => sorter.sortBy(rows, ['n', 'desc']), TypeError, 'descending');
    await assertRejects(() => sorter.sortBy(rows, (a, b) => a.n - b.n), TypeError, 'comparator');
    await assertRejects(() => sorter.unique([...'cab'], { collator }), TypeError, 'collator');
    await assertRejects(() => sorter.searchsorted([1, 5, 9], '4'), TypeError, 'needles');
  },

  async 'a short call reads its input when it is made'() {
    for (const keys of [[], new Float32Array(3)]) {
      await gives([1, 2, 3], (sorter, on) => {
        const pending = sorter.sort(Object.assign(keys, [3, 1, 2]), on);
        keys.fill(0);
        return pending;
      });
    }
  },

  async 'updateOrder, where few rows move and where many do'(random) {
    const draw = () => ({ venue: random.pick([...'abc']), price: random.below(50) });
    const quotes = listOf(2000, draw);
    const by = [columnOf(quotes, 'venue'), { keys: columnOf(quotes, 'price'), descending: true }];
    const compare = (a, b) => a.venue.localeCompare(b.venue) || b.price - a.price;
    const sorted = () =>
      Uint32Array.from(quotes.keys()).sort((a, b) => compare(quotes[a], quotes[b]) || a - b);
    for (const count of [5, 500]) {
      const [order, changed] = [sorted(), listOf(count, () => random.below(quotes.length))];
      for (const row of changed) quotes[row] = draw();
      quotes.push(draw());
      await onBothBackends(
        (sorter, on) => sorter.updateOrder(order, by, changed, on),
        (result, backend) => assertSame(result, sorted(), `${count} changes on the ${backend}`),
      );
    }
  },
};

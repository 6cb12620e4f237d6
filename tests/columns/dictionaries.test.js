// How much of an Arrow dictionary a call reads, and which needles an ordered one knows.

import assert from 'node:assert/strict';
import { mock, test } from 'node:test';
import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import * as sync from 'wgsort/sync';
import { listOf } from '../support/columns.js';

function countDecoded(action) {
  const decode = mock.method(TextDecoder.prototype, 'decode');
  try {
    action();
    return decode.mock.callCount();
  } finally {
    decode.mock.restore();
  }
}

const ordered = (values, type) =>
  flechette.columnFromArray(values, flechette.dictionary(type, flechette.int32(), true));

test('a dictionary that grows by deltas is read once, not once a batch', () => {
  const names = listOf(1000, (row) => `${1999 - row}`);
  const rising = Uint32Array.from(names.keys());
  const collator = new Intl.Collator('en');
  for (const isOrdered of [false, true]) {
    const type = new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32(), 0, isOrdered);
    const builder = arrow.makeBuilder({ type });
    const batches = listOf(50, (batch) => {
      for (const name of names.slice(20 * batch, 20 * batch + 20)) builder.append(name);
      return builder.flush();
    });
    const built = new arrow.Vector(batches);
    const stream = arrow.tableToIPC(new arrow.Table({ built }), 'stream');
    for (const keys of [built, arrow.tableFromIPC(stream).getChild('built')]) {
      for (const order of [
        () => sync.argsort(keys, { collator }),
        () => sync.argsort(sync.keep(keys, { collator })),
      ]) {
        const expected = isOrdered ? rising : rising.toReversed();
        const decoded = countDecoded(() => assert.deepEqual(order(), expected));
        assert.ok(decoded >= names.length && decoded < 2 * names.length, `${decoded} decoded`);
      }
    }
  }
});

test('a search in a kept ordered dictionary does not read its values again', () => {
  const names = listOf(1000, (row) => `name ${row}`);
  const kept = sync.keep(ordered(names, flechette.utf8()));
  const decoded = countDecoded(() => assert.equal(sync.searchsorted(kept, 'name 70'), 70));
  assert.ok(decoded < 20, `${decoded} decoded`);
});

test('an ordered dictionary knows a number however the needle holds it', () => {
  const decimals = ordered([100, 0.5, -2, 1], flechette.decimal(10, 2));
  assert.deepEqual(sync.searchsorted(decimals, [1, -2n, 0.5, 100]), Uint32Array.of(3, 2, 1, 0));
  const finer = flechette.columnFromArray([-2, 0.5], flechette.decimal(10, 4));
  assert.deepEqual(sync.searchsorted(decimals, finer), Uint32Array.of(2, 1));
  assert.throws(() => sync.searchsorted(decimals, 50), RangeError);

  for (const unit of Object.values(flechette.TimeUnit)) {
    const times = ordered([3000, 1000, 2000], flechette.timestamp(unit));
    assert.deepEqual(sync.searchsorted(times, [new Date(2000), 1000]), Uint32Array.of(2, 1));
  }
  const floats = ordered([2 ** 60, Infinity, 0], flechette.float64());
  assert.deepEqual(sync.searchsorted(floats, [-0, Infinity, 2n ** 60n]), Uint32Array.of(2, 1, 0));
});

test('a few rows of a large dictionary read only their own entries', () => {
  const names = listOf(2000, (row) => (row === 101 ? null : `${2999 - row}`));
  const [keys, collator] = [arrow.vectorFromArray(names), new Intl.Collator('en')];
  const rows = Uint32Array.of(100, 101, 102);
  const decoded = countDecoded(() => {
    assert.deepEqual(sync.argsort(keys.slice(100, 103), { collator }), Uint32Array.of(2, 0, 1));
    assert.deepEqual(sync.argsort(keys, { collator, rows }), Uint32Array.of(102, 100, 101));
  });
  assert.ok(decoded < 20, `${decoded} decoded`);
});

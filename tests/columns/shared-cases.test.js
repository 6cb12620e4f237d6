// The cases that tests/native/shared_cases.rs runs through the crate. That file gives their form.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import * as wgsort from 'wgsort';
import * as sync from 'wgsort/sync';

const { columns, cases } = JSON.parse(
  readFileSync(new URL('../support/shared-cases.json', import.meta.url), 'utf8'),
);
const ARRAYS = { f64: Float64Array, i32: Int32Array };

/** The column's `keys`, and `validity` where those cannot hold its nulls. */
function named(name) {
  const { type, values } = columns[name];
  if (type === 'text') return { keys: values };
  const keys = ARRAYS[type].from(values, Number);
  if (!values.includes(null)) return { keys };
  return { keys, validity: Uint8Array.from(values, (value) => value !== null) };
}

/** Needles have no `validity`, so they are a plain array. */
function needles(name) {
  const { type, values } = columns[name];
  return values.map((value) => (type === 'text' || value === null ? value : Number(value)));
}

async function run(entry, given) {
  const options = { ...given.options };
  if (options.rows) options.rows = Uint32Array.from(options.rows);
  if (options.groups) options.groups = await entry.groupBy([named(options.groups)]);
  if (given.columns) {
    const table = given.columns.map((column) => ({ ...column, ...named(column.keys) }));
    const operands = given.order ? [given.order, table, given.changed] : [table];
    return entry[given.call](...operands, options);
  }
  const { keys, ...nulls } = named(given.keys);
  const operands = [
    given.values && named(given.values).keys,
    given.needles && needles(given.needles),
    given.k,
    given.kth,
    given.qs,
  ].filter((operand) => operand !== undefined);
  if (given.needles) {
    // In a plain array NaN is a null, unless `nan` is given.
    options.nan = 'last';
  }
  return entry[given.call](keys, ...operands, { ...options, ...nulls });
}

for (const { expected, ...given } of cases) {
  test(JSON.stringify(given), async () => {
    for (const [name, entry] of Object.entries({ wgsort, 'wgsort/sync': sync })) {
      const result = await run(entry, given);
      const parts = Array.isArray(expected)
        ? [[result, expected]]
        : Object.keys(expected).map((part) => [result[part], expected[part]]);
      for (const [got, want] of parts) {
        assert.deepEqual([...got], want.map(Number), `${name} gave ${got}, not ${want}`);
      }
    }
  });
}

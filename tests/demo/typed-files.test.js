import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { tableFromArrays, tableToIPC } from 'apache-arrow';
import { load } from './load.js';

const { readFile, cellText } = await load('table/data/read-file.ts', 'table/data/table.ts');

const read = (bytes) => readFile(Uint8Array.from(bytes).buffer, undefined, () => {});
const bytesOf = (name) => readFileSync(new URL(`files/${name}`, import.meta.url));

const KINDS = {
  name: ['text', 'b', '', 'Åre', 'b'],
  grade: ['text', 'A1', 'A01', 'A1', ''],
  id: ['number', '4611686018427387905', '4611686018427387904', '', '-5'],
  ratio: ['number', '0.1', '', '-2.5', ''],
  price: ['number', '12500.00', '0.30', '', '25.10'],
  day: ['date', '2024-03-14', '', '1969-12-31', '2000-01-01'],
  at: ['date', '2024-03-14 09:05:07.250', '2024-03-14 09:05:07.250', '2024-03-14 09:05:07.000', ''],
  sent: ['date', '1970-01-01 00:00', '', '1970-01-01 00:01', '1970-01-01 00:00'],
  serial: ['number', '100000000000000000000', '1', '', '2'],
  clock: ['time', '09:05', '23:59', '', '00:00'],
  paid: ['text', 'true', 'false', '', 'true'],
  tags: ['text', '[1,2]', '[]', '', '[3]'],
  place: ['text', '{"x":1}', '', '{"x":2}', '{"x":3}'],
};

for (const name of ['kinds.parquet', 'kinds.feather', 'kinds.arrows']) {
  test(`${name} is read by its schema, with nothing guessed`, async () => {
    const { columns, guesses, notes } = await read(bytesOf(name));
    const shown = columns.map((column) => [
      column.name,
      [column.kind, ...[0, 1, 2, 3].map((row) => cellText(column, row))],
    ]);
    assert.deepEqual(Object.fromEntries(shown), KINDS);
    assert.equal(guesses, undefined);
    assert.match(notes.join('\n'), /^“sent” .* in UTC\.\n“serial” .* rounded\.$/);
    const keysOf = (wanted) => columns.find(({ name }) => name === wanted).numbers.keys;
    assert.ok(keysOf('at')[0] > keysOf('at')[1], 'microseconds were dropped');
    assert.deepEqual([keysOf('price')[1], keysOf('clock')[0]], [0.3, 545 * 60_000]);
  });

  test(`${name} is refused when it is cut short`, () =>
    assert.rejects(read(bytesOf(name).subarray(0, 1500)), /It starts as \w+, but is cut short/));
}

test('an Arrow table without rows is refused, and a very wide one is cut', async () => {
  await assert.rejects(read(tableToIPC(tableFromArrays({ a: new Int32Array() }))), /no rows/);
  const wide = Array.from({ length: 201 }, (_, i) => [`c${i}`, Int32Array.of(i)]);
  const { columns, notes } = await read(tableToIPC(tableFromArrays(Object.fromEntries(wide))));
  assert.equal(columns.length, 200);
  assert.deepEqual(notes, ['Only the first 200 of 201 columns are read.']);
});

test('a CSV file may start with the letters that mark Parquet', async () => {
  const { columns } = await read(Buffer.from('PAR1,PAR2\n1,2\n'));
  assert.deepEqual(
    columns.map(({ name }) => name),
    ['PAR1', 'PAR2'],
  );
});

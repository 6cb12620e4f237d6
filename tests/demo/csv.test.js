import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

// Node 20 runs no TypeScript.
const { outputFiles } = await build({
  stdin: {
    contents: "export * from './csv/read.ts'; export * from './data/table.ts';",
    resolveDir: fileURLToPath(new URL('../../www/src/views/table', import.meta.url)),
  },
  bundle: true,
  format: 'esm',
  write: false,
});
const source = Buffer.from(outputFiles[0].contents).toString('base64');
const { readCsv, cellText } = await import(`data:text/javascript;base64,${source}`);

/** Each column by name: its numbers where it has them, its words, and otherwise null. */
function read(contents, conventions) {
  const table = readCsv(Uint8Array.from(Buffer.from(contents)).buffer, conventions);
  const valueAt = (column, row) => {
    if (column.numbers?.validity[row]) return column.numbers.keys[row];
    return column.words?.validity[row] ? cellText(column, row) : null;
  };
  const columns = table.columns.map((column) => [
    column.name,
    Array.from({ length: table.rowCount }, (_, row) => valueAt(column, row)),
  ]);
  return {
    columns: Object.fromEntries(columns),
    notes: table.notes.map((note) => note.text),
    offers: table.notes.flatMap((note) => note.offer ?? []),
  };
}

function readCells(cells, conventions) {
  const lines = cells.map((cell) => `x,"${cell}"`);
  const { columns, ...rest } = read(['name,value', ...lines].join('\n'), conventions);
  return { values: columns.value, ...rest };
}

function assertCells(pairs) {
  const [cells, values] = [pairs.map(([cell]) => cell), pairs.map(([, value]) => value)];
  assert.deepEqual(readCells(cells), { values, notes: [], offers: [] });
}

const MARCH_14 = Date.UTC(2024, 2, 14);
const clock = (hours, minutes, seconds = 0) => ((hours * 60 + minutes) * 60 + seconds) * 1000;

test('dates are read in their usual spellings, alone or mixed in a column', () => {
  const days = [
    ...['2024-03-14', '2024/3/14', '14/03/2024', '14.03.2024', '14-03-2024', '3/14/2024'],
    ...['14/03/24', '14.03.24', '14 Mar 2024', '14-MAR-24', 'March 14th, 2024', '2024年3月14日'],
    'Thursday, March 14, 2024',
  ].map((cell) => [cell, MARCH_14]);
  const pairs = [
    ...days,
    ...['Jan 2024', 'January 2024', 'Jan-24', '2024-01', '01/2024'].map((cell) => [
      cell,
      Date.UTC(2024, 0),
    ]),
    ['Sept 2, 1999', Date.UTC(1999, 8, 2)],
    ['3/14/2024 9:05 PM', MARCH_14 + clock(21, 5)],
    ['14.03.2024, 09:05:07', MARCH_14 + clock(9, 5, 7)],
    ['2024-03-14T09:05:07.250Z', MARCH_14 + clock(9, 5, 7.25)],
    ['2024-03-14 00:30:00+00:00', MARCH_14 + clock(0, 30)],
    ['Thu, 14 Mar 2024 09:05:00 GMT', MARCH_14 + clock(9, 5)],
  ];
  for (const pair of pairs) assertCells([pair]);
  assertCells(pairs);
});

test('a note tells of a time moved to UTC, and of a short year put far ahead', () => {
  const zoned = readCells(['2024-03-14 00:30:00+02:00']);
  assert.deepEqual(zoned.values, [MARCH_14 - clock(1, 30)]);
  assert.match(zoned.notes[0], /filtered in UTC/);
  assert.match(readCells(['14/03/65', '14/03/55']).notes[0], /“14\/03\/55” .* 14 March 2055/);
  assertCells([['14/03/2055', Date.UTC(2055, 2, 14)]]);
});

test('times of day are read on either clock', () =>
  assertCells([
    ['9:05 AM', clock(9, 5)],
    ['12:10 am', clock(0, 10)],
    ['1:00\u202fp.m.', clock(13, 0)],
    ['5pm', clock(17, 0)],
    ['23:59:01', clock(23, 59, 1)],
  ]));

test('where day and month could swap, a note says which was taken, and offers the other', () => {
  const first = readCells(['01/02/2024', '03/04/2024']);
  assert.deepEqual(first.values, [Date.UTC(2024, 0, 2), Date.UTC(2024, 2, 4)]);
  assert.deepEqual(first.notes, ['“01/02/2024” in “value” is read as 2 January 2024.']);
  assert.equal(first.offers[0].label, 'Read the day first');
  const second = readCells(['01/02/2024', '03/04/2024'], first.offers[0].conventions);
  assert.deepEqual(second.values, [Date.UTC(2024, 1, 1), Date.UTC(2024, 3, 3)]);
  assert.equal(second.offers[0].label, 'Read the month first');

  assert.deepEqual(readCells(['01.02.2024']).values, [Date.UTC(2024, 1, 1)]);
  assert.equal(readCells(['01/02/2024', '14/03/2024', '3/14/2024']).offers.length, 1);
  assertCells([
    ['01/02/2024', Date.UTC(2024, 1, 1)],
    ['14/03/2024', MARCH_14],
  ]);
});

test('amounts are read with their currency on either side', () => {
  assertCells([
    ['R$ 1.200,00', 1200],
    ['R$ 5,00', 5],
    ['-R$ 7,50', -7.5],
  ]);
  for (const pair of [
    ['CHF 1’200.50', 1200.5],
    ['CHF 12.–', 12],
    ['1 200,50 kr', 1200.5],
    ['kr. 30,-', 30],
    ['12.5USD', 12.5],
    ['$(30.00)', -30],
    ['($30.00)', -30],
    ['(30,00 €)', -30],
    ['$-30', -30],
    ['30.00-', -30],
    ['- $30.00', -30],
    ['+ 30,00 €', 30],
    [' $-   ', 0],
    [' -   € ', 0],
    ['₹1,23,456.50', 123456.5],
    ['−12.5 %', -12.5],
  ]) {
    assertCells([pair]);
  }
  assert.match(readCells(['$5', '€4']).notes[0], /mixes \$ and €/);
});

test('a word among numbers or dates stays a word, and a spelled-out null is none', () => {
  const { values, notes } = readCells(['10', 'TBD', '9', 'N/A', '-']);
  assert.deepEqual(values, [10, 'TBD', 9, null, null]);
  assert.match(notes[0], /“TBD” in row 3 of “value” is no number/);
  assert.deepEqual(readCells(['14/03/2024', '31/02/2024']).values, [MARCH_14, '31/02/2024']);
});

test('long whole numbers keep every digit', () => {
  for (const id of [1234567890123456789n, -1234567890123456789n, 9934567890123456789n]) {
    assertCells([id, id - 1n].map((value) => [`${value}`, value]));
  }
  assertCells([
    ['1234567890123456789', 1234567890123456789n],
    ['0.5', 0.5],
  ]);
});

test('what only looks like numbers or dates is text, and a note says so', () => {
  for (const cells of [
    ['1.2.10', '1.10.11'],
    ['5 kg', '1.25 kg'],
    ['Mar 14', 'January 2'],
    ['RM1,200.00', 'RM50.00'],
    ['14. März 2024', '2. Mai 2024'],
  ]) {
    const { values, notes } = readCells(cells);
    assert.deepEqual(values, cells);
    assert.match(notes[0], /is ordered as text/);
  }
  assertCells(['NA', 'May', 'R1', 'Room 12'].map((cell) => [cell, cell]));
});

test('another column does not settle the decimal mark in silence', () => {
  const file = 'version;units\n1.5;1.234\n1.5;987\n2.0;12.500\n';
  const first = read(file);
  assert.deepEqual(first.notes, ['“1.234” in “units” is read as 1.234.']);
  assert.deepEqual(read(file, first.offers[0].conventions).columns, {
    version: [1.5, 1.5, 2],
    units: [1234, 987, 12500],
  });
});

const PLAIN = 'name,score\nOslo,9.5\nRome,\nÅre,1200.25\n';
const SCORES = { name: ['Oslo', 'Rome', 'Åre'], score: [9.5, null, 1200.25] };
const GERMAN = PLAIN.replaceAll(',', ';').replaceAll('.', ',');

test('a table reads the same however it was saved', () => {
  for (const [form, contents] of Object.entries({
    plain: PLAIN,
    semicolons: PLAIN.replaceAll(',', ';'),
    tabs: PLAIN.replaceAll(',', '\t'),
    'spaces after commas': PLAIN.replaceAll(',', ', '),
    'decimal commas': GERMAN,
    'byte-order mark': `\uFEFF${PLAIN}`,
    'Windows line ends': PLAIN.replaceAll('\n', '\r\n'),
    'empty rows': `\n${PLAIN.replaceAll('\n', '\n,\n\n')}`,
    'empty column': PLAIN.replaceAll('\n', ',\n'),
    'short row': PLAIN.replace('Rome,', 'Rome'),
    'repeated header': PLAIN.replace('Rome', 'name,score\nRome'),
    'separator line': `sep=;\n${GERMAN}`,
    'grouped digits': PLAIN.replace('1200.25', '"$1,200.25"'),
  })) {
    assert.deepEqual(read(contents).columns, SCORES, form);
  }
  assert.deepEqual(read('Betrag\n1,5\n2,25\n3\n').columns, { Betrag: [1.5, 2.25, 3] });
});

test('a quoted cell may follow a space', () => {
  const file = 'id, city\n1, "Paris, FR"\n2,"say, ""hi"", ""ho"", now"\n3, "Al" Smith\n';
  assert.deepEqual(read(file).columns, {
    id: [1, 2, 3],
    city: ['Paris, FR', 'say, "hi", "ho", now', '"Al" Smith'],
  });
  assert.deepEqual(read('"Month", "1958"\n"JAN",  "340"\n').columns, {
    Month: ['JAN'],
    1958: [340],
  });
});

test('a title is skipped, whichever separators it holds', () => {
  const wide = 'region,2023,2024\nNorth,1,2\nSouth,3,4\n';
  for (const title of ['Scores\n', 'Umsatz, Januar 2024', 'Sales report, Q1 2024', 'A; B\nC, D']) {
    for (const table of [PLAIN, GERMAN, wide, 'Name;Betrag\nAnna;1,5\nBen;2,5\n']) {
      const { columns, notes } = read(`${title}\n${table}`);
      assert.deepEqual(columns, read(table).columns, `${title}\n${table}`);
      assert.match(notes[0], /text above is left out/);
    }
  }
});

test('years are names below a preamble, or beside an empty corner', () => {
  const years = { 2022: [1, 3], 2023: [2, 4] };
  const preamble = '"Data Source","Indicators",\n\n"Last Updated Date","2024-03-28",\n\n';
  const { columns, notes } = read(`${preamble}Country,2022,2023,\nAruba,1,2,\nPeru,3,4,\n`);
  assert.deepEqual(columns, { Country: ['Aruba', 'Peru'], ...years });
  assert.match(notes[0], /starts in row 5/);
  assert.deepEqual(read(',2022,2023\na,1,2\nb,3,4\n').columns, {
    'Column 1': ['a', 'b'],
    ...years,
  });
});

test('a very wide table is cut, and a note says so', () => {
  const names = Array.from({ length: 250 }, (_, i) => `c${i}`);
  const { columns, notes } = read(`${names}\n${[...names.keys()]}\n`);
  assert.deepEqual(Object.keys(columns), names.slice(0, 200));
  assert.deepEqual(notes, ['Only the first 200 of 250 columns are read.']);
});

test('a file that is no table is refused, with the cause', () => {
  const letter = [
    'Dear Ann,\n',
    'Thank you for the parcel, which came today. We paid 1,200 for the roof.',
    'The children are well and send their love.\n',
    'Yours,\nBob',
  ];
  for (const [contents, cause] of [
    [letter.join('\n'), /running text/],
    [
      `Bob Ray\n12 High Street\nLeeds\n\n14 March 2024\n\n${letter.toSpliced(1, 1).join('\n')}`,
      /running text/,
    ],
    [JSON.stringify([{ a: 1, b: 2 }, { a: 3 }], null, 2), /JSON/],
    ['{"a":1,"b":2}\n{"a":3,"b":4}\n', /JSON/],
    ['<svg viewBox="0 0 1 1">\n<path d="M0,0"/>\n</svg>\n', /SVG/],
    ['<!doctype html>\n<html>\n<p>Sign in</p>\n</html>', /HTML/],
    ['<!DOCTYPE html>\n<title>Error 404</title>\n<p>Not found.\n', /HTML/],
    ['\n\n', /is empty/],
    ['a,b\n', /no rows/],
    ['a,b\nx,1\n"y,2\n', /Row 3 has a quote/],
    ['a,b\nx,1\n\ny,2,3\n', /Row 4 has 3 cells, but row 1 has 2/],
    ['a,b\nx,1,5\ny,2,5\n', /Row 2 has 3 cells, but row 1 has 2/],
    ['a,b\n\nx,1,5\n\ny,2,5\n', /Row 3 has 3 cells, but row 1 has 2/],
    [Buffer.from(PLAIN, 'latin1'), /not UTF-8/],
    [Buffer.from(PLAIN, 'utf16le'), /not UTF-8/],
  ]) {
    assert.throws(() => read(contents), cause, `${contents}`);
  }
});

test('a table may hold sentences, replacement characters, brackets and tags', () => {
  for (const [contents, names] of [
    ['review\nIt broke on the first day.\nI would buy it again.\n', ['review']],
    ['id, review\n1, It broke on the first day.\n2, I would buy it again.\n', ['id', 'review']],
    ['caf\uFFFD,n\nx,1\n', ['caf\uFFFD', 'n']],
    ['[id],[tags]\n1,[a]\n', ['[id]', '[tags]']],
    ['<DATE>,<OPEN>\n2024-03-14,<b>\n', ['<DATE>', '<OPEN>']],
  ]) {
    assert.deepEqual(Object.keys(read(contents).columns), names);
  }
});

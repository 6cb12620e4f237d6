import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load } from './load.js';

const { readCsv, cellText, collator, exampleOf, summaryOf, warningsOf } = await load(
  'table/csv/read.ts',
  'table/data/table.ts',
  'table/guesses/wording.ts',
);

/** Each column by name: its numbers where it has them, its words, and otherwise null. */
function read(contents, choices) {
  const table = readCsv(Uint8Array.from(Buffer.from(contents)).buffer, choices);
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
    notes: [...table.notes, ...table.guesses.columns.flatMap(warningsOf)],
    summary: summaryOf(table.guesses).rows,
    guesses: table.guesses,
  };
}

function readCells(cells, reading) {
  const lines = cells.map((cell) => `x,"${cell}"`);
  const { columns, notes, guesses } = read(['name,value', ...lines].join('\n'), {
    readings: { 1: reading },
  });
  const [, guess] = guesses.columns;
  return { values: columns.value, notes, guess, example: exampleOf(guess) };
}

function assertCells(pairs, reading) {
  const { values, notes } = readCells(
    pairs.map(([cell]) => cell),
    reading,
  );
  assert.deepEqual({ values, notes }, { values: pairs.map(([, value]) => value), notes: [] });
}

const DOUBT = 'The cells could be read another way.';
const times = (count, item) => Array(count).fill(item);
const MARCH_14 = Date.UTC(2024, 2, 14);
const clock = (hours, minutes, seconds = 0) => ((hours * 60 + minutes) * 60 + seconds) * 1000;

test('dates are read in their usual spellings, alone or mixed in a column', () => {
  const days = [
    ...['2024-03-14', '2024/3/14', '14/03/2024', '14.03.2024', '14-03-2024'],
    ...['14 Mar 2024', '14-MAR-24', 'March 14th, 2024', '2024年3月14日'],
    'Thursday, March 14, 2024',
  ].map((cell) => [cell, MARCH_14]);
  const pairs = [
    ...days,
    ...['Jan 2024', 'January 2024', '2024-01', '01/2024'].map((cell) => [cell, Date.UTC(2024, 0)]),
    ['Sept 2, 1999', Date.UTC(1999, 8, 2)],
    ['14/3/2024 9:05 PM', MARCH_14 + clock(21, 5)],
    ['14.03.2024, 09:05:07', MARCH_14 + clock(9, 5, 7)],
    ['2024-03-14T09:05:07.250Z', MARCH_14 + clock(9, 5, 7.25)],
    ['2024-03-14 00:30:00+00:00', MARCH_14 + clock(0, 30)],
    ['Thu, 14 Mar 2024 09:05:00 GMT', MARCH_14 + clock(9, 5)],
  ];
  for (const pair of pairs) assertCells([pair]);
  assertCells(pairs);
  assertCells([
    ['3/14/2024', MARCH_14],
    ['3/14/24 9:05 PM', MARCH_14 + clock(21, 5)],
  ]);
  assertCells(
    [
      ['14/03/24', MARCH_14],
      ['14.03.24', MARCH_14],
    ],
    { style: 'day first' },
  );
});

test('a note tells of a time moved to UTC', () => {
  const zoned = readCells(['2024-03-14 00:30:00+02:00']);
  assert.deepEqual(zoned.values, [MARCH_14 - clock(1, 30)]);
  assert.match(zoned.notes[0], /filtered in UTC/);
});

test('the century of a short year shows, and can be changed', () => {
  const { example, guess } = readCells(['03/15/2001', '03/15/35']);
  assert.equal(example, '“03/15/35” is read as 15 March 2035.');
  assert.equal(guess.firstYear, 1961);
  for (const [firstYear, years] of [
    [1931, [1935, 2000, 1999]],
    [1900, [1935, 1900, 1999]],
    [2000, [2035, 2000, 2099]],
  ]) {
    assertCells(
      years.map((year) => [`03/15/${`${year}`.slice(2)}`, Date.UTC(year, 2, 15)]),
      { firstYear },
    );
  }
  assert.equal(readCells(['03/15/2035']).guess.firstYear, undefined);
});

test('times of day are read on either clock', () =>
  assertCells([
    ['9:05 AM', clock(9, 5)],
    ['12:10 am', clock(0, 10)],
    ['1:00\u202fp.m.', clock(13, 0)],
    ['5pm', clock(17, 0)],
    ['23:59:01', clock(23, 59, 1)],
  ]));

test('a date that reads two ways shows the one taken, and offers the other', () => {
  for (const [cell, first, style, second] of [
    ['01/02/2024', '2 January 2024', 'day first', '1 February 2024'],
    ['01.02.2024', '1 February 2024', 'month first', '2 January 2024'],
    ['24/01/05', '24 January 2005', 'year first', '5 January 2024'],
    ['Dec-01', 'December 2001', 'month and day', '1 December 2000, since it names no year'],
  ]) {
    const { example, notes, guess } = readCells([cell]);
    assert.deepEqual([example, notes], [`“${cell}” is read as ${first}.`, [DOUBT]]);
    assert.deepEqual(guess.styles.toSorted(), [guess.style, style].sort());
    const changed = readCells([cell], { style });
    assert.deepEqual([changed.example, changed.notes], [`“${cell}” is read as ${second}.`, []]);
  }
  assertCells([
    ['01/02/2024', Date.UTC(2024, 1, 1)],
    ['14/03/2024', MARCH_14],
  ]);
});

test('dates with dots and with slashes each keep their convention', () => {
  const { values, example } = readCells(['12/25/2023', '05.03.2024', '10.02.2024']);
  assert.deepEqual(values, [Date.UTC(2023, 11, 25), Date.UTC(2024, 2, 5), Date.UTC(2024, 1, 10)]);
  assert.equal(example, '“05.03.2024” is read as 5 March 2024.');
});

test('odd cells are named, and the rest are read as they would be alone', () => {
  const prices = Array.from({ length: 300 }, (_, i) => `$${(i * 97).toLocaleString('en')}`);
  const months = Array.from({ length: 12 }, (_, i) => `${i + 1}/1/2024`);
  for (const [rest, odd] of [
    [['$1,200', '$25', '$450', '$12,500'], ['€89,90']],
    [['$1,200', '$25'], ['€89,90']],
    [prices, ['45,00']],
    [prices, ['45,00', '1.200,5', '7,1']],
    [['1,5', '2,25', '1.200'], ['3.5']],
    [months, ['13/1/2024']],
    [['14/03/2024', '15/03/2024', '01/02/2024'], ['3/14/2024']],
  ]) {
    const { values, notes } = readCells([...rest, ...odd]);
    assert.deepEqual(values, [...readCells(rest).values, ...odd]);
    for (const [i, cell] of odd.entries()) {
      assert.ok(notes.at(-1).includes(`“${cell}” in row ${rest.length + i + 2}`), notes.at(-1));
    }
  }
  assert.deepEqual(readCells(['$1,200', '$25', '€89,90']).values, [1200, 25, '€89,90']);
});

test('a percentage is its share of one', () => {
  assertCells([
    ['0.75', 0.75],
    ['50%', 0.5],
    ['5%', 0.05],
    ['0.2', 0.2],
    ['12.3 %', 0.123],
  ]);
  assert.equal(readCells(['0.75', '50%']).example, '“50%” is read as 0.5.');
});

test('rows decide a column’s kind, however many different words the others hold', () => {
  const words = ['open', 'late', 'held', 'void', 'lost'];
  const { values, notes } = readCells([...times(4, '10'), ...times(3, '9.5'), ...words, 'lost']);
  assert.deepEqual(values, [...times(4, 10), ...times(3, 9.5), ...words, 'lost']);
  assert.match(
    notes[0],
    /^6 cells do not fit, and come after the numbers: “open” in row 9, .*, and more\.$/,
  );
  assert.equal(readCells([...times(4, 'open'), '1', '2', '3']).guess.kind, 'text');
});

test('any column can be read as any kind', () => {
  assertCells(
    [
      ['007', '007'],
      ['7', '7'],
    ],
    { kind: 'text' },
  );
  assert.deepEqual(readCells(['a', 'b', '1,200'], { kind: 'number' }).values, ['a', 'b', 1200]);
  for (const kind of ['number', 'date', 'time']) {
    const { values, notes } = readCells(['a', 'b'], { kind });
    assert.deepEqual(values, ['a', 'b']);
    assert.match(notes[0], RegExp(`^2 cells do not fit, and come after the ${kind}s`));
  }
});

test('texts that differ in leading zeros are two values, in the order of their numbers', () => {
  assert.deepEqual(['A10', 'A1', 'A2', 'A01'].sort(collator.compare), ['A01', 'A1', 'A2', 'A10']);
  assert.equal(collator.compare('a1', 'A1'), 0);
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
    ['−12.5 %', -0.125],
  ]) {
    assertCells([pair]);
  }
  assert.match(readCells(['$5', '€4']).notes[0], /mixes \$ and €/);
});

test('a word among numbers or dates stays a word, and a spelled-out null is none', () => {
  const { values, notes } = readCells(['10', 'TBD', '9', 'N/A', '-']);
  assert.deepEqual(values, [10, 'TBD', 9, null, null]);
  assert.match(notes[0], /^1 cell does not fit, and comes after the numbers: “TBD” in row 3\.$/);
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

test('what only looks like numbers or dates is text', () => {
  for (const cells of [
    ['1.2.10', '1.10.11'],
    ['5 kg', '1.25 kg'],
    ['RM1,200.00', 'RM50.00'],
    ['14. März 2024', '2. Mai 2024'],
  ]) {
    const { values, guess } = readCells(cells);
    assert.deepEqual(values, cells);
    assert.equal(guess.kind, 'text');
  }
  assertCells(['NA', 'May', 'R1', 'Room 12'].map((cell) => [cell, cell]));
});

test('another column does not settle the decimal mark in silence', () => {
  const file = 'version;units\n1.5;1.234\n1.5;987\n2.0;12.500\n';
  const first = read(file);
  assert.deepEqual(first.notes, [DOUBT]);
  assert.equal(exampleOf(first.guesses.columns[1]), '“1.234” is read as 1.234.');
  assert.deepEqual(read(file, { readings: { 1: { style: 'decimal comma' } } }).columns, {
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
      const { columns, summary } = read(`${title}\n${table}`);
      assert.deepEqual(columns, read(table).columns, `${title}\n${table}`);
      assert.match(summary, /Left out above it/);
    }
  }
});

test('years are names below a preamble, or beside an empty corner', () => {
  const years = { 2022: [1, 3], 2023: [2, 4] };
  const preamble = '"Data Source","Indicators",\n\n"Last Updated Date","2024-03-28",\n\n';
  const { columns, summary } = read(`${preamble}Country,2022,2023,\nAruba,1,2,\nPeru,3,4,\n`);
  assert.deepEqual(columns, { Country: ['Aruba', 'Peru'], ...years });
  assert.equal(summary, 'Row 5 is the header. Left out above it: 2 rows.');
  assert.deepEqual(read(',2022,2023\na,1,2\nb,3,4\n').columns, {
    'Column 1': ['a', 'b'],
    ...years,
  });
});

const SALES = 'region,item,units,amount\nNorth,tea,3,$150.00\nSouth,rice,5,$500.00\n';

test('the header is found below titles that have several cells', () => {
  for (const table of [SALES, PLAIN, 'name,city\nAl,Oslo\nBo,Rome\n']) {
    const commas = table.split('\n')[0].replace(/[^,]/g, '');
    const titles = ['Account:,Savings', `Report${commas}`, 'Printed:,31/03/2024\nBy:,Sales'];
    if (table === SALES) titles.push('Sales report,,,Printed 31/03/2024', 'Sales,,,31/03/2024');
    for (const title of titles) {
      assert.deepEqual(read(`${title}\n${table}`).columns, read(table).columns, title);
    }
  }
});

test('any row can be the header, or none', () => {
  const file = `Account,Savings\n${PLAIN}`;
  assert.equal(read(file).summary, 'Row 1 is the header.');
  assert.deepEqual(read(file, { headerRow: 2 }).columns, SCORES);
  const { columns, summary } = read('Oslo,9\nRome,3\n', { headerRow: 0 });
  assert.deepEqual(columns, { 'Column 1': ['Oslo', 'Rome'], 'Column 2': [9, 3] });
  assert.equal(summary, 'No header.');
  assert.equal(read('1,2\n3,4\n').summary, 'No header.');
});

test('totals and footnotes are left out, in sight, and the last row can be chosen', () => {
  for (const end of [
    ',Total,,$650.00',
    'Summe,,8,$650.00',
    'Total,,8,$650.00\n\nSource: the shop’s own books',
    'Prices are net of tax, fees, duties, tips, refunds, and 2023, 2024 rebates',
    'Codes: a,b,c,d,e',
    '```',
  ]) {
    const { columns, summary, guesses } = read(SALES + end);
    assert.deepEqual(columns, read(SALES).columns, end);
    assert.match(summary, /Left out at the end: [12] rows?\./);
    const kept = read(SALES + end, { lastRow: guesses.tail.at(-1).number });
    assert.ok(kept.columns.amount.length > 2, end);
  }
  const unknown = `${SALES}Yhteensä,,8,$650.00`;
  assert.deepEqual(read(unknown).columns.amount, [150, 500, 650]);
  assert.deepEqual(read(unknown, { lastRow: 3 }).columns.amount, [150, 500]);
  assert.deepEqual(read(`${SALES}New York\n`).columns.region, ['North', 'South', 'New York']);
});

test('a row with more cells than the header loses none, and is named', () => {
  for (const [file, row, last] of [
    ['a,b\nx,1\n\ny,2,3\n', 4, [null, 3]],
    ['a,b\nx,1,5\ny,2,5\n', 2, [5, 5]],
    ['a,b\n\nx,1,5\n\ny,2,5\n', 3, [5, 5]],
  ]) {
    const { columns, notes } = read(file);
    assert.deepEqual(columns['Column 3'], last);
    assert.match(notes[0], RegExp(`^Row ${row} has 3 cells, but the header has 2`));
  }
});

test('text with no separator is refused, unless it is said to be one column', () => {
  const letter = [
    'Dear Ann,\n',
    'Thank you for the parcel, which came today. We paid 1,200 for the roof.',
    'The children are well and send their love.\n',
    'Yours,\nBob',
  ];
  for (const text of [
    letter.join('\n'),
    `Bob Ray\n12 High Street\nLeeds\n\n14 March 2024\n\n${letter.toSpliced(1, 1).join('\n')}`,
    'todo\nbuy milk\ncall the bank, then the school\nfix the gate',
    '2024-03-14 09:05:07 INFO started\n2024-03-14 09:05:08 WARN slow disk',
    '# Title\n\nSome *words* here\n\n- one\n- two, three',
    '今天天气很好，我们去公园。\n明天下雨，我们在家。',
    'review\nIt broke on the first day.\nI would buy it again.',
  ]) {
    assert.throws(() => read(text), { message: /^No comma/, lacksSeparator: true }, text);
    const { columns } = read(text, { separator: '', headerRow: 0 });
    assert.deepEqual(columns, { 'Column 1': text.split('\n').filter(Boolean) });
  }
});

test('the separator can be chosen', () => {
  const file = 'a;b,c\nx;y,z\n';
  assert.deepEqual(read(file).columns, { a: ['x'], 'b,c': ['y,z'] });
  assert.deepEqual(read(file, { separator: ',' }).columns, { 'a;b': ['x;y'], c: ['z'] });
});

test('a very wide table is cut, and a note says so', () => {
  const names = Array.from({ length: 250 }, (_, i) => `c${i}`);
  const { columns, notes } = read(`${names}\n${[...names.keys()]}\n`);
  assert.deepEqual(Object.keys(columns), names.slice(0, 200));
  assert.deepEqual(notes, ['Only the first 200 of 250 columns are read.']);
});

test('a file that is no table is refused, with the cause', () => {
  for (const [contents, cause] of [
    [JSON.stringify([{ a: 1, b: 2 }, { a: 3 }], null, 2), /JSON/],
    ['{"a":1,"b":2}\n{"a":3,"b":4}\n', /JSON/],
    ['<svg viewBox="0 0 1 1">\n<path d="M0,0"/>\n</svg>\n', /SVG/],
    ['<!doctype html>\n<html>\n<p>Sign in</p>\n</html>', /HTML/],
    ['<!DOCTYPE html>\n<title>Error 404</title>\n<p>Not found.\n', /HTML/],
    ['\n\n', /is empty/],
    ['a,b\n', /no rows/],
    ['a,b\nx,1\n"y,2\n', /Row 3 has a quote/],
    [Buffer.from(PLAIN, 'latin1'), /not UTF-8/],
    [Buffer.from(PLAIN, 'utf16le'), /not UTF-8/],
  ]) {
    assert.throws(() => read(contents), cause, `${contents}`);
  }
});

test('a table may hold sentences, replacement characters, brackets and tags', () => {
  for (const [contents, names] of [
    ['id, review\n1, It broke on the first day.\n2, I would buy it again.\n', ['id', 'review']],
    ['caf\uFFFD,n\nx,1\n', ['caf\uFFFD', 'n']],
    ['[id],[tags]\n1,[a]\n', ['[id]', '[tags]']],
    ['<DATE>,<OPEN>\n2024-03-14,<b>\n', ['<DATE>', '<OPEN>']],
  ]) {
    assert.deepEqual(Object.keys(read(contents).columns), names);
  }
});

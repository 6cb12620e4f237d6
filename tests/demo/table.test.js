import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { ON_HARDWARE } from '../support/chromium.js';
import { BUILT_SITE, choose, dropFile, press, settled, tableRows, useSite } from './site.js';

const visit = useSite();
const [ORIGIN, DELAY, DISTANCE] = [1, 3, 4];
const lines = (await readFile(`${BUILT_SITE}flights.csv`, 'utf8')).trim().split('\n');

const shownRows = async (page) => (await tableRows(page, '.grid tbody')).map((row) => row.slice(1));
const texts = (page, selector) => page.locator(selector).allTextContents();

async function clickHeader(page, name, modifiers = []) {
  await page.getByRole('button', { name, exact: true }).click({ modifiers });
  await settled(page);
}

async function open(page, contents) {
  await dropFile(page, 'mine.csv', contents);
  await settled(page);
}

function quantile(sorted, q) {
  const h = (sorted.length - 1) * q;
  const [a, b] = [sorted[Math.floor(h)], sorted[Math.ceil(h)]];
  return a + (b - a) * (h % 1);
}

async function assertInsights(page, flights, column, sign) {
  const values = flights.map((row) => Number(row[column])).sort((a, b) => a - b);
  const winners = sign < 0 ? values.slice(-5).reverse() : values.slice(0, 5);
  assert.deepEqual((await texts(page, '#top li b')).map(Number), winners);
  assert.deepEqual(
    await texts(page, '#quantiles dd'),
    [0.05, 0.25, 0.5, 0.75, 0.95].map((q) => quantile(values, q).toLocaleString('en')),
  );
  assert.equal(await page.locator('#profile [aria-label=line] path').count(), 1);
}

for (const side of ['GPU', 'CPU']) {
  test(`the flights are ordered by two columns on the ${side}`, () =>
    visit('#table', { gpu: side === 'GPU' }, async (page) => {
      await settled(page);
      // A software adapter takes a minute over the whole table.
      const count = side === 'GPU' && !ON_HARDWARE ? 1500 : 200_000;
      if (count < 200_000) await open(page, lines.slice(0, count + 1).join('\n'));
      const flights = lines.slice(1, count + 1).map((line) => line.split(','));
      const visible = (await shownRows(page)).length;
      assert.ok(visible > 5 && visible < 50);
      assert.deepEqual(await shownRows(page), flights.slice(0, visible));
      await assertInsights(page, flights, DELAY, -1);

      await clickHeader(page, 'origin');
      await clickHeader(page, 'distance', ['Shift']);
      await clickHeader(page, 'distance', ['Shift']);
      await choose(page, side);
      const expected = flights.toSorted(
        (a, b) => (a[ORIGIN] > b[ORIGIN]) - (a[ORIGIN] < b[ORIGIN]) || a[DISTANCE] - b[DISTANCE],
      );
      assert.deepEqual(await shownRows(page), expected.slice(0, visible));
      await assertInsights(page, flights, DISTANCE, 1);
      const times = await texts(page, '.took');
      assert.equal(times.filter((time) => time.endsWith(`s on the ${side}`)).length, 4, `${times}`);

      await page.getByRole('region', { name: 'Rows' }).press('End');
      await page.getByRole('rowheader', { name: count.toLocaleString('en') }).waitFor();
      assert.deepEqual(await shownRows(page), expected.slice(-visible));
    }));
}

const PLAIN = 'name,score\nOslo,9.5\n<img src=x>,\nÅre,1200.25\nBern,-3\n';

test('a CSV gives the same order however it was saved, and its cells stay text', () =>
  visit('#table', { gpu: false }, async (page) => {
    await settled(page);
    const commas = PLAIN.replaceAll(',', ';').replaceAll('.', ',');
    const files = {
      plain: PLAIN,
      semicolons: PLAIN.replaceAll(',', ';'),
      tabs: PLAIN.replaceAll(',', '\t'),
      'byte-order mark': `\uFEFF${PLAIN}`,
      'Windows line ends': PLAIN.replaceAll('\n', '\r\n'),
      'empty rows': `\n${PLAIN.replaceAll('\n', '\n,\n\n')}`,
      'empty column': PLAIN.replaceAll('\n', ',\n'),
      'title row': `Scores\n\n${PLAIN}`,
      'spelled-out null': PLAIN.replace('>,', '>,N/A'),
      'decimal commas': commas,
      'grouped digits': PLAIN.replace('1200.25', '"$1,200.25"'),
    };
    for (const [form, contents] of Object.entries(files)) {
      await open(page, contents);
      assert.equal(await page.textContent('#order'), 'In file order', form);
      assert.deepEqual(await texts(page, '.grid button'), ['name', 'score'], form);
      const names = async () => (await shownRows(page)).map(([name]) => name);
      await clickHeader(page, 'score');
      assert.deepEqual(await names(), ['Åre', 'Oslo', 'Bern', '<img src=x>'], form);
      assert.equal((await texts(page, '#quantiles dd'))[2], '9.5', form);
      await clickHeader(page, 'score');
      assert.deepEqual(await names(), ['Bern', 'Oslo', 'Åre', '<img src=x>'], form);
    }
    await clickHeader(page, 'name');
    assert.deepEqual(
      (await shownRows(page)).map(([name]) => name),
      ['<img src=x>', 'Åre', 'Bern', 'Oslo'],
    );
    assert.equal(await page.locator('main img').count(), 0);
  }));

test('what is unreadable or doubtful in a CSV is named', () =>
  visit('#table', { gpu: false }, async (page) => {
    await settled(page);
    await page.setInputFiles('input[type=file]', {
      name: 'plain.csv',
      mimeType: 'text/csv',
      buffer: Buffer.from(PLAIN),
    });
    await page.getByText('plain.csv').waitFor();
    for (const [contents, cause] of [
      ['\n\n', /is empty/],
      ['a,b\n', /no rows/],
      ['a,b\nx,1\n"y,2\n', /Row 3 has a quote/],
      ['a,b\nx,1\n\ny,2,3\n', /Row 4 has 3 cells, but row 1 has 2/],
      [Buffer.from(PLAIN, 'latin1'), /not UTF-8/],
      [Buffer.from(PLAIN, 'utf16le'), /not UTF-8/],
    ]) {
      await open(page, contents);
      assert.match(await page.textContent('#problem'), cause);
      assert.equal((await shownRows(page)).length, 4, 'the last good table stays');
    }

    await open(
      page,
      'day;size;mass\n01/02/2024;1;1.250\n15/01/2024;2;2.500\n16/01/2024;big;3.750\n',
    );
    assert.ok(await page.isHidden('#problem'));
    const notes = await texts(page, '#notes li');
    assert.match(notes[0], /“day” is ordered as text.*year first/);
    assert.match(notes[1], /“big” in row 4 is not a number/);
    assert.match(notes[2], /“1\.250” in “mass” is read as 1\.25\./);
    await press(page, 'Read with a decimal comma');
    await settled(page);
    assert.equal((await texts(page, '#quantiles dd'))[2], '2,500');
  }));

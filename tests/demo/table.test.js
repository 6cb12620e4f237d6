import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { groups } from 'd3-array';
import { ON_HARDWARE } from '../support/chromium.js';
import {
  assertFitsPhone,
  BUILT_SITE,
  bannerText,
  choose,
  dropFile,
  inTurn,
  leaveAndReturn,
  PHONE,
  press,
  radio,
  settled,
  tableRows,
  useSite,
  withWorkerSource,
} from './site.js';

const visit = useSite();
const [DATE, ORIGIN, DELAY, DISTANCE] = [0, 1, 3, 4];
const VISIBLE = 13;
const lines = (await readFile(`${BUILT_SITE}flights.csv`, 'utf8')).trim().split('\n');

const shownRows = async (page) => (await tableRows(page, '.grid tbody')).map((row) => row.slice(1));
const firstCells = async (page) => (await shownRows(page)).map(([cell]) => cell);
const texts = (page, selector) => page.locator(selector).allTextContents();
const combobox = (page, name) => page.getByRole('combobox', { name, exact: true });
const header = (page, name) => page.getByRole('button', { name, exact: true });
const place = (page, number) =>
  page.getByRole('rowheader', { name: number.toLocaleString('en'), exact: true });

async function clickHeader(page, name, modifiers = []) {
  await header(page, name).click({ modifiers });
  await settled(page);
}

async function open(page, contents) {
  await dropFile(page, 'mine.csv', contents);
  await settled(page);
}

async function filter(page, column, bounds) {
  await page.getByRole('combobox', { name: 'Filter' }).selectOption(column);
  for (const [label, value] of Object.entries(bounds)) {
    await page.getByLabel(label, { exact: true }).fill(value);
  }
  await settled(page);
}

async function reread(page, control, option) {
  await combobox(page, control).selectOption(option);
  await settled(page);
}

async function scrollToEnd(page, count) {
  await page.getByRole('region', { name: 'Rows' }).press('End');
  await place(page, count).waitFor();
}

async function compare(page) {
  await press(page, 'Compare with the built-in sort');
  await settled(page);
  assert.match(await page.textContent('#builtin-time'), /s, same order$/);
}

function quantiles(flights, qs) {
  const sorted = flights.map((row) => Number(row[DELAY])).sort((a, b) => a - b);
  return qs.map((q) => {
    const rank = (sorted.length - 1) * q;
    const [a, b] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
    return (a + (b - a) * (rank % 1)).toLocaleString('en');
  });
}

async function assertInsights(page, flights) {
  const spread = quantiles(flights, [0.05, 0.25, 0.5, 0.75, 0.95]);
  assert.deepEqual(await texts(page, '#quantiles dd'), spread);
  const boxes = groups(flights, (row) => row[ORIGIN])
    .sort(([a, these], [b, those]) => those.length - these.length || a.localeCompare(b))
    .slice(0, 12)
    .map(([origin, rows]) => {
      const quartiles = quantiles(rows, [0.25, 0.5, 0.75]).join(', ');
      return `${origin}: ${rows.length.toLocaleString('en')} rows, quartiles ${quartiles}`;
    });
  assert.deepEqual((await texts(page, '#boxes rect title')).sort(), boxes.sort());
}

for (const side of ['GPU', 'CPU']) {
  test(`the flights are ordered, filtered and grouped on the ${side}`, () =>
    visit('#table', { gpu: side === 'GPU' }, async (page) => {
      await settled(page);
      // A software adapter takes a minute over the whole table.
      const count = side === 'GPU' && !ON_HARDWARE ? 1500 : 200_000;
      if (count < 200_000) await open(page, lines.slice(0, count + 1).join('\n'));
      const flights = lines.slice(1, count + 1).map((line) => line.split(','));
      assert.deepEqual(await shownRows(page), flights.slice(0, VISIBLE));

      await clickHeader(page, 'origin');
      await clickHeader(page, 'distance', ['Shift']);
      await choose(page, side);
      const expected = flights.toSorted(
        (a, b) => (a[ORIGIN] > b[ORIGIN]) - (a[ORIGIN] < b[ORIGIN]) || b[DISTANCE] - a[DISTANCE],
      );
      assert.deepEqual(await shownRows(page), expected.slice(0, VISIBLE));
      await assertInsights(page, flights);
      await compare(page);
      const times = await texts(page, '#click-time, #whole-time, .took');
      assert.equal(times.filter((time) => time.endsWith(`s on the ${side}`)).length, 4, `${times}`);
      await scrollToEnd(page, count);
      assert.deepEqual(await shownRows(page), expected.slice(-VISIBLE));

      await filter(page, 'delay', { from: '-5', to: '30' });
      const passing = expected.filter((row) => row[DELAY] >= -5 && row[DELAY] <= 30);
      await scrollToEnd(page, passing.length);
      assert.deepEqual(await shownRows(page), passing.slice(-VISIBLE));
      await assertInsights(page, passing);
    }));
}

const hang = (source) => `${source}\nArray.prototype.sort = () => { for (;;); };`;

test('the flights, without WebGPU', (t) =>
  visit(
    '#table',
    { gpu: false, expectedErrors: /ERR_FAILED/ },
    inTurn(t, {
      'the sample’s name gives the days that it covers': async (page) => {
        await settled(page);
        const [first, last] = [lines[1], lines.at(-1)].map((line) => Number(line.slice(8, 10)));
        assert.equal(
          await page.textContent('#source b'),
          `U.S. flights, ${first} to ${last} January 2001`,
        );
      },

      'a filter takes text in any case, and whole days': async (page) => {
        await settled(page);
        const flights = lines.slice(1).map((line) => line.split(','));
        for (const [column, bounds, passes] of [
          ['origin', { is: 'sfo' }, (row) => row[ORIGIN] === 'SFO'],
          ['date', { from: '2001-01-03', to: '2001-01-03' }, (row) => /-03 /.test(row[DATE])],
          ['delay', { from: '600' }, (row) => row[DELAY] >= 600],
        ]) {
          await filter(page, column, bounds);
          const passing = flights.filter(passes);
          const matches = `${passing.length.toLocaleString('en')} of 200,000 rows`;
          assert.equal(await page.textContent('#matches'), matches);
          assert.deepEqual(await shownRows(page), passing.slice(0, VISIBLE));
        }
        await filter(page, 'distance', { from: '500', to: '100' });
        assert.equal(await page.textContent('#matches'), 'No row passes the filter');
        await clickHeader(page, 'delay');
        assert.deepEqual(await shownRows(page), []);
        await press(page, 'Clear');
      },

      'of several quick clicks, the last one counts': async (page) => {
        await page.$$eval('.grid button', (buttons) => {
          for (const i of [0, 1, 4, 4]) buttons[i].click();
        });
        await settled(page);
        const distances = lines.slice(1).map((line) => Number(line.split(',')[DISTANCE]));
        assert.deepEqual(
          (await shownRows(page)).map((row) => Number(row[DISTANCE])),
          distances.sort((a, b) => a - b).slice(0, VISIBLE),
        );
      },

      'a click ends a built-in sort that is still running': (page) =>
        withWorkerSource(page, hang, async () => {
          const started = page.waitForEvent('worker');
          await press(page, 'Compare with the built-in sort');
          const closed = (await started).waitForEvent('close');
          await page.getByText('The built-in is sorting').waitFor();
          await clickHeader(page, 'delay');
          await closed;
          assert.equal(await page.textContent('#builtin-time'), '–');
        }),

      'a download can be cancelled, and tried again when it fails': async (page) => {
        await page.route('**/flights.parquet', () => {}, { times: 1 });
        await radio(page, '3 million flights').check();
        await header(page, 'origin').click();
        await page.getByRole('cell', { name: 'ABE' }).first().waitFor();
        assert.ok(await page.getByRole('progressbar', { name: 'Loading' }).isVisible());
        await press(page, 'Cancel loading');
        await settled(page);
        assert.ok(await radio(page, '200,000 flights').isChecked());

        await page.route('**/flights.parquet', (route) => route.abort(), { times: 1 });
        await radio(page, '3 million flights').click();
        assert.match(await bannerText(page), /did not download/);
        await press(page, 'Try again');
        await settled(page);
        assert.match(await page.textContent('#source'), /3,000,000 rows/);
      },

      'a table too tall for a browser scrolls by single rows, and to its last': async (page) => {
        const names = await texts(page, '.grid thead button');
        const [cells] = await shownRows(page);
        assert.equal(`${lines[0].split(',').map((name) => cells[names.indexOf(name)])}`, lines[1]);
        await page.$eval('.grid', (grid) => grid.scrollTo(0, 4_000_000));
        await place(page, 1_500_000).waitFor();
        const first = Number((await page.textContent('.grid tbody th')).replaceAll(',', ''));
        await page.hover('.grid');
        await page.mouse.wheel(0, 3 * 34);
        await place(page, first).waitFor({ state: 'detached' });
        assert.equal(await page.textContent('.grid tbody th'), (first + 3).toLocaleString('en'));
        await clickHeader(page, 'distance');
        await scrollToEnd(page, 3_000_000);
        assert.equal((await shownRows(page)).at(-1)[names.indexOf('distance')], '21');
      },
    }),
  ));

/** Runs in the page. */
function generateFewerRows() {
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (job, transfer) {
    if (job.source.rowCount) job.source.rowCount = 5000;
    postMessage.call(this, job, transfer);
  };
}

test('generated rows are labelled so, and a choice of groups leaves the rows where they are', () =>
  visit('#table', { gpu: false, init: generateFewerRows }, async (page) => {
    await choose(page, '10 million generated');
    assert.match(await page.textContent('#source'), /^Generated orders, not real data 5,000 rows/);
    await clickHeader(page, 'city');
    await clickHeader(page, 'price', ['Shift']);
    await compare(page);
    await scrollToEnd(page, 5000);
    await page.getByRole('combobox', { name: 'For each' }).selectOption('product');
    await settled(page);
    assert.match((await texts(page, '#boxes rect title'))[0], /^sofa: /);
    assert.ok(await place(page, 5000).isVisible());
  }));

const LONG_NAME = 'The number of units that were sold in the whole of the last quarter';
const FILE = [
  'name;city;due;units;id;price',
  'a;paris;01/02/2024;1.234;1234567890123456789;TBD',
  'b;PARIS;02/01/2024;987;1234567890123456787;R$ 1.200,00',
  'c;Paris;03/01/2023;12.500;1234567890123456788;R$ 5,00',
  'd;Åre;;5;9934567890123456789;',
].join('\n');

test('a visitor’s file, on a phone', (t) =>
  visit(
    '#table',
    { gpu: false, viewport: PHONE },
    inTurn(t, {
      'ids, amounts and words are ordered by value, as the built-in orders them': async (page) => {
        const buffer = Buffer.from(FILE);
        await page.setInputFiles('input[type=file]', { name: 'mine.csv', mimeType: '', buffer });
        await page.getByText('4 rows').waitFor();
        for (const [name, expected] of [
          ['id', 'dacb'],
          ['price', 'bcad'],
          ['price', 'cbad'],
        ]) {
          await clickHeader(page, name);
          assert.equal((await firstCells(page)).join(''), expected, name);
        }
        await compare(page);
        await filter(page, 'id', { from: '1234567890123456788', to: '1234567890123456788' });
        assert.deepEqual(await firstCells(page), ['c']);
        await press(page, 'Clear');
        await assertFitsPhone(page);
      },

      'case ties, and a switch keeps the sort': async (page) => {
        await clickHeader(page, 'city');
        await clickHeader(page, 'units', ['Shift']);
        assert.equal((await firstCells(page)).join(''), 'dcab');
        await reread(page, 'Style of units', 'decimal point');
        assert.equal((await firstCells(page)).join(''), 'dbca');

        await clickHeader(page, 'due');
        assert.equal((await firstCells(page)).join(''), 'cbad');
        await reread(page, 'Style of due', 'month first');
        assert.equal((await firstCells(page)).join(''), 'cabd');
        assert.equal(await combobox(page, 'Style of units').inputValue(), 'decimal point');
      },

      'the table outlasts another view, and a file that is refused': async (page) => {
        await leaveAndReturn(page);
        await page.locator('footer').scrollIntoViewIfNeeded();
        await dropFile(page, 'mine.csv', '<html>\n<p>Sign in</p>\n</html>');
        assert.match(await bannerText(page), /Could not read mine.csv. It holds HTML/);
        await press(page, 'Dismiss');
        assert.ok(await page.isHidden('#failure'));
        assert.equal((await firstCells(page)).join(''), 'cabd');
      },

      'text with no separator replaces the table only when the visitor says so': async (page) => {
        await dropFile(page, 'notes.txt', 'todo\nmend the gate\nbuy milk\n');
        assert.match(await bannerText(page), /Could not read notes.txt. No comma/);
        assert.equal((await firstCells(page)).join(''), 'cabd');
        await press(page, 'Read it as one column');
        await settled(page);
        assert.deepEqual(await firstCells(page), ['mend the gate', 'buy milk']);
      },

      'the header, the last row and a column’s kind show, and can be changed': async (page) => {
        await open(
          page,
          'Account,Savings\nitem,price\ntea,$100\nrice,$200\noil,€1;5\nAll,$300\nTotal,$600',
        );
        assert.equal(
          await page.textContent('#guesses summary span'),
          'Row 1 is the header. Left out at the end: 1 row.',
        );
        assert.deepEqual(await texts(page, '.preview .left-out span'), ['Total', '$600']);
        await combobox(page, 'Header').focus();
        await reread(page, 'Header', 'Row 2: item, price');
        assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), 'Header');
        await reread(page, 'Last row', 'Row 5: oil, €1;5');
        assert.deepEqual(await firstCells(page), ['tea', 'rice', 'oil']);
        assert.equal((await texts(page, '#quantiles dd'))[2], '150');
        assert.equal(await page.textContent('#guesses mark'), 'Check “price”');
        assert.match(await page.textContent('.doubtful p'), /“€1;5” in row 5/);
        await assertFitsPhone(page);
        await reread(page, 'Read price as', 'Text');
        assert.ok(await page.isHidden('#quantiles'));
        assert.equal((await firstCells(page)).length, 3);
      },

      'A1 and A01 are two values, and the plot tells of a group without numbers': async (page) => {
        const long = 'A shelf with a name too long for the plot';
        await open(page, `bin,units\nA1,1\nA1,3\nA01,5\nB,\nB,\nB,\n${long},9\n`);
        assert.equal(
          await page.textContent('#boxes .hint'),
          'Not drawn: 1 group without finite numbers. Lines span 5% to 95%.',
        );
        await page.getByText('Names and figures').click();
        assert.deepEqual(
          (await tableRows(page, '#boxes')).map((row) => [row[0], row[1], row[4]]),
          [
            ['group', 'rows', 'median'],
            [long, '1', '9'],
            ['A01', '1', '5'],
            ['A1', '2', '2'],
          ],
        );
        await assertFitsPhone(page);
        await filter(page, 'bin', { is: 'a01' });
        assert.deepEqual(await firstCells(page), ['A01']);
      },

      'Parquet and Arrow files open, with nothing to choose': async (page) => {
        for (const name of ['kinds.parquet', 'kinds.feather']) {
          await dropFile(page, name, await readFile(new URL(`files/${name}`, import.meta.url)));
          await settled(page);
          assert.ok(await page.isHidden('#guesses'));
          for (const [column, expected] of [
            ['id', 'b,,b,Åre'],
            ['price', 'b,b,,Åre'],
            ['at', 'Åre,,b,b'],
          ]) {
            await clickHeader(page, column);
            assert.equal(`${await firstCells(page)}`, expected, column);
          }
          await compare(page);
          await filter(page, 'ratio', { from: '0.1', to: '0.1' });
          assert.deepEqual(await firstCells(page), ['b']);
        }
      },

      'cells and names stay text': async (page) => {
        const tag = '<img src=x>';
        await open(page, `${tag},${tag}2\n${tag},1\n${tag},2\nb,${tag}\n`);
        await clickHeader(page, tag);
        assert.deepEqual(await firstCells(page), [tag, tag, 'b']);
        assert.match(await page.textContent('#boxes rect title'), /^<img src=x>: 2 rows/);
        assert.equal(await page.locator('main img').count(), 0);
      },

      'boxes of equal numbers have no width': async (page) => {
        await open(page, 'kind,units\na,3\na,3\nb,3\n');
        const widths = await page.$$eval('#boxes rect', (all) =>
          all.map((box) => box.getBBox().width),
        );
        assert.deepEqual(widths, [0, 0]);
      },

      'a row that is cut off can be read whole, by a tap or a key': async (page) => {
        await open(page, `${LONG_NAME},kind\n1,${LONG_NAME}\n2,a\n`);
        await page.getByRole('cell', { name: '1', exact: true }).click();
        assert.deepEqual(await texts(page, '#row :is(dt, dd):visible'), [
          LONG_NAME,
          '1',
          'kind',
          LONG_NAME,
        ]);
        assert.ok(await page.$eval('#row', (card) => card.scrollWidth <= card.clientWidth));
        await press(page, 'Close');
        await header(page, '2').press('Enter');
        assert.deepEqual(await texts(page, '#row dd:visible'), ['2', 'a']);
        await page.keyboard.press('Escape');
      },

      'a long header leaves room for its arrow': async (page) => {
        await open(page, `${LONG_NAME},kind\n1,a\n2,a\n`);
        const look = () => header(page, LONG_NAME).screenshot();
        await clickHeader(page, LONG_NAME);
        const descending = await look();
        await clickHeader(page, LONG_NAME);
        assert.ok(!descending.equals(await look()), 'both directions look the same');
        await assertFitsPhone(page);
      },
    }),
  ));

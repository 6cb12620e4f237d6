import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { goTo, press, tableRows, useSite } from './site.js';

const visit = useSite();
const file = new URL('../../node_modules/vega-datasets/data/flights-20k.json', import.meta.url);
const flights = JSON.parse(await readFile(file, 'utf8'));

const pageOf = (rows, index) =>
  rows
    .slice(10 * index, 10 * (index + 1))
    .map((row) => [row.date, row.origin, row.destination, `${row.delay}`, `${row.distance}`]);

test('TanStack Table sorts through wgsort, and keeps its own paging', () =>
  visit('#watch', { gpu: false }, async (page) => {
    await goTo(page, 'TanStack Table example');
    await page.getByText('Page 1 of 2000').waitFor();
    assert.deepEqual(await tableRows(page, 'tbody'), pageOf(flights, 0));

    await press(page, 'origin');
    await page.getByRole('button', { name: 'delay' }).click({ modifiers: ['Shift'] });
    const expected = flights.toSorted(
      (a, b) => a.origin.localeCompare(b.origin) || b.delay - a.delay,
    );
    assert.deepEqual(await tableRows(page, 'tbody'), pageOf(expected, 0));
    const arrows = await page.$$eval('th[aria-sort] button', (all) =>
      all.map((button) => getComputedStyle(button, '::after').content),
    );
    assert.match(`${arrows}`, /↑1.*↓2/);
    await press(page, 'Next');
    assert.deepEqual(await tableRows(page, 'tbody'), pageOf(expected, 1));

    await press(page, 'distance');
    await page.getByText('Page 1 of 2000').waitFor();
    const longestFirst = flights.toSorted((a, b) => b.distance - a.distance);
    assert.deepEqual(await tableRows(page, 'tbody'), pageOf(longestFirst, 0));
  }));

// The Table's switch that makes its rows change.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  assertFitsPhone,
  dropFile,
  goTo,
  inTurn,
  PHONE,
  press,
  settled,
  tableRows,
  useSite,
} from './site.js';

const visit = useSite();
const [PLACE, ORIGIN, DELAY] = [0, 2, 4];

const liveSwitch = (page) => page.getByRole('switch', { name: 'Rows change live' });
const shownRows = (page) => tableRows(page, '.grid tbody');
const tickOf = async (page) => Number((await page.textContent('#tick')).match(/\d+/)?.[0] ?? 0);

/** The rows in sight, after each of some ticks. */
async function watch(page, count) {
  await settled(page);
  const seen = [];
  while (seen.length < count) {
    const tick = await tickOf(page);
    while ((await tickOf(page)) === tick) await page.waitForTimeout(20);
    seen.push(await shownRows(page));
  }
  assert.ok(new Set(seen.map(String)).size > 1, 'no row in sight changed');
  return seen;
}

const TEAMS = ['red', 'Blue', '', 'Åre'];
const SCORES = ['10', '9', '', '9', '100', '2', 'TBD', '2', '7', '10', '31', '5'];
const FILE = ['id,team,score', ...SCORES.map((score, id) => `${id},${TEAMS[id % 4]},${score}`)];

test('the Table’s rows change live', (t) =>
  visit(
    '#table',
    { gpu: false },
    inTurn(t, {
      'the switch picks an order, keeps it, and shows each tick’s time': async (page) => {
        await settled(page);
        await liveSwitch(page).check();
        for (const rows of await watch(page, 4)) {
          assert.deepEqual(
            rows,
            rows.toSorted((a, b) => b[DELAY] - a[DELAY]),
          );
        }
        assert.equal(await page.textContent('#order'), 'By delay ↓');
        assert.match(
          await page.innerText('.feed'),
          /^Tick \d+: 1,000 rows changed\s+back in order in (under )?[\d.]+ m?s/,
        );
      },

      'ticks keep the filter, the scroll and the focus': async (page) => {
        await page.getByLabel('is', { exact: true }).fill('sfo');
        await settled(page);
        await page.$eval('.grid', (grid) => grid.scrollTo(0, 100 * 34));
        const button = page.getByRole('button', { name: '101', exact: true });
        await button.focus();
        for (const rows of await watch(page, 4)) {
          assert.equal(rows[0][PLACE], '101');
          assert.ok(rows.every((row) => row[ORIGIN] === 'SFO'));
        }
        assert.ok(await button.evaluate((button) => button === document.activeElement));
      },

      'they wait while the visitor is elsewhere': async (page) => {
        const tick = await page.$('#tick');
        await goTo(page, 'Watch');
        await page.locator('.grid').waitFor({ state: 'detached' });
        await page.waitForTimeout(300);
        const text = await tick.textContent();
        await page.waitForTimeout(400);
        assert.equal(await tick.textContent(), text);
        await goTo(page, 'Table');
        await watch(page, 4);
      },

      'a file that is all in sight stays exactly in its stable order, on a phone': async (page) => {
        await page.setViewportSize(PHONE);
        await dropFile(page, 'mine.csv', FILE.join('\n'));
        await settled(page);
        await press(page, 'team');
        await page
          .getByRole('button', { name: 'score', exact: true })
          .click({ modifiers: ['Shift'] });
        const teams = ['Åre', 'Blue', 'red', ''];
        const scores = ['100', '31', '10', '9', '7', '5', '2', 'TBD', ''];
        const inOrder = (rows) =>
          rows.toSorted(
            (a, b) =>
              teams.indexOf(a[1]) - teams.indexOf(b[1]) ||
              scores.indexOf(a[2]) - scores.indexOf(b[2]) ||
              a[0] - b[0],
          );
        const cellsOf = (rows) => rows.map((row) => row.slice(1));
        for (const rows of (await watch(page, 10)).map(cellsOf)) {
          assert.equal(new Set(rows.map(([id]) => id)).size, SCORES.length);
          assert.deepEqual(rows, inOrder(rows));
        }
        await assertFitsPhone(page);

        await liveSwitch(page).uncheck();
        await settled(page);
        await page.waitForTimeout(300);
        const asRead = FILE.slice(1).map((line) => line.split(','));
        assert.deepEqual(cellsOf(await shownRows(page)), inOrder(asRead));
        assert.ok(await page.locator('.feed').isHidden());
      },
    }),
  ));

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { randomTest } from '../columns/harness.js';
import { loadExample } from './load.js';
import { assertFitsPhone, goTo, inTurn, PHONE, useSite } from './site.js';

const visit = useSite();
const { LiveOrder } = await loadExample('ag-grid/live-order.ts');
const { createFeed } = await loadExample('ag-grid/feed.ts');

const compare = (a, b) => (a > b) - (a < b);
const byVenueThenPrice = (a, b) => compare(a.venue, b.venue) || b.price - a.price;
const KEYS = [
  { key: (quote) => quote.venue, descending: false },
  { key: (quote) => quote.price, descending: true },
];
const VIEWS = [{ keys: KEYS }, { keys: KEYS, passes: ({ price }) => price < 200 }];

function expectedIds(quotes, { passes = () => true }) {
  const sorted = quotes.filter(passes).sort(byVenueThenPrice);
  return Uint32Array.from(sorted, ({ id }) => id);
}

randomTest('every order is right, whenever ticks, appends and views arrive', async (random) => {
  const { quotes, nextTick } = createFeed(2000, 20);
  const newest = [...quotes];
  const isRight = [];
  const live = new LiveOrder(quotes, VIEWS[0], () => {
    isRight.push(VIEWS.some((view) => `${expectedIds(quotes, view)}` === `${live.order}`));
  });
  let [view, done] = [VIEWS[0]];
  for (let step = 0; step < 200; step++) {
    if (random.below(20) === 0) {
      view = random.pick(VIEWS);
      live.show(view);
    }
    const tick = [...nextTick(), { ...random.pick(quotes), id: newest.length }];
    for (const quote of tick) newest[quote.id] = quote;
    done = live.put(tick.map((quote) => [quote.id, quote]));
    await random.pick([nextTurn, () => done, () => {}])();
  }
  await done;
  assert.ok(isRight.length > 50 && isRight.every(Boolean));
  assert.deepEqual(live.order, expectedIds(newest, view));
});

test('ticks that arrive during a call leave its rows alone, and share the next call', async () => {
  const { quotes, nextTick } = createFeed(500, 1);
  const [changes, late] = [[], [3, 4, 5].map((id) => ({ ...nextTick()[0], id }))];
  const arrivals = [];
  const key = (quote) => {
    for (const tick of late.slice(arrivals.length)) arrivals.push(live.put([[tick.id, tick]]));
    assert.ok(changes.length > 0 || !late.includes(quote));
    return quote.venue;
  };
  const view = { keys: [{ key, descending: false }, KEYS[1]] };
  const live = new LiveOrder(quotes, view, (count) => changes.push(count));
  await live.show();
  await Promise.all(arrivals);
  assert.deepEqual(changes, [0, 3]);
  assert.deepEqual(live.order, expectedIds(quotes, view));
});

test('rows stay as they were until a call succeeds, and none is lost if one fails', async () => {
  const { quotes } = createFeed(500);
  const key = (quote) => (quote.id === 7 && isBroken ? assert.fail('planted') : quote.venue);
  let isBroken = false;
  const live = new LiveOrder(quotes, { keys: [{ key, descending: false }, KEYS[1]] }, () => {});
  await live.show();
  const before = live.slice(0, 500);
  isBroken = true;
  await assert.rejects(live.put([[7, { ...quotes[7], price: 0 }]]), /planted/);
  assert.deepEqual(live.slice(0, 500), before);
  isBroken = false;
  await live.put([]);
  assert.deepEqual(live.slice(0, 500), quotes.toSorted(byVenueThenPrice));
});

/** Runs in the page: the rows that lie wholly in sight in the next frame, from the top. */
async function rowsInSight() {
  await new Promise(requestAnimationFrame);
  const top = document.querySelector('.ag-header').getBoundingClientRect().bottom;
  const { bottom } = document.querySelector('#grid').getBoundingClientRect();
  return [...document.querySelectorAll('.ag-row')]
    .map((row) => ({ row, box: row.getBoundingClientRect() }))
    .filter(({ box }) => box.height > 0 && box.top >= top - 1 && box.bottom <= bottom)
    .sort((a, b) => a.box.top - b.box.top)
    .map(({ row }) => ({
      place: Number(row.getAttribute('row-index')),
      isSelected: row.ariaSelected === 'true',
      text: [...row.querySelectorAll('.ag-cell')].map((cell) => cell.textContent).join(),
    }));
}

const textOf = ({ symbol, venue, price, volume }) =>
  [symbol, venue, price.toFixed(2), volume].join();

test('AG Grid keeps a million rows in order under a feed', (t) => {
  // The page's feed is seeded, so the same ticks can be replayed here.
  const { quotes, nextTick } = createFeed();
  let replayed = 0;
  const tickOf = async (page) => Number((await page.textContent('#status')).match(/Tick (\d+)/)[1]);

  async function runTicks(page, count) {
    await page.getByLabel('Live feed').check();
    const from = await tickOf(page);
    while ((await tickOf(page)) < from + count) await page.waitForTimeout(50);
    await page.getByLabel('Live feed').uncheck();
  }

  /**
   * Waits until the rows in sight are those that the built-in sort puts at their places, and
   * `withCount` also until the page counts all that pass.
   */
  async function assertShown(page, passes, order, { withCount = false } = {}) {
    let sorted;
    for (const until = Date.now() + 60_000; ; await page.waitForTimeout(100)) {
      for (const tick = await tickOf(page); replayed < tick; replayed++) {
        for (const quote of nextTick()) quotes[quote.id] = quote;
        sorted = undefined;
      }
      sorted ??= quotes.filter(passes).sort(order);
      const shown = await page.evaluate(rowsInSight);
      const wrong = shown.find(
        ({ place, text }) => !sorted[place] || text !== textOf(sorted[place]),
      );
      const status = await page.textContent('#status');
      const isCounted = status.startsWith(`${sorted.length.toLocaleString('en')} rows. Tick`);
      if (shown.length > 5 && !wrong && (isCounted || !withCount)) return { shown, sorted };
      const seen = { shown: shown.length, wrong, passing: sorted.length, status };
      assert.ok(Date.now() < until, JSON.stringify(seen));
    }
  }

  const header = (page, name) => page.locator('.ag-header-cell-text', { hasText: name });
  const passes = ({ symbol, price }) => symbol.startsWith('K') && price < 300;
  const byVolumeThenSymbol = (a, b) => a.volume - b.volume || compare(a.symbol, b.symbol);

  return visit(
    '#watch',
    { gpu: false },
    inTurn(t, {
      'by several columns': async (page) => {
        await goTo(page, 'AG Grid example');
        await page.getByText('1,000,000 rows. Tick').waitFor();
        await runTicks(page, 5);
        // Only the first venue is in sight.
        await assertShown(page, ({ venue }) => venue === 'Frankfurt', byVenueThenPrice);
      },

      'under a filter that ticks move rows into and out of': async (page) => {
        await page.getByLabel('Symbol Filter Input').fill('k');
        await page.getByRole('spinbutton', { name: 'Price Filter Input' }).fill('300');
        await header(page, 'Volume').click();
        await header(page, 'Symbol').click({ modifiers: ['Shift'] });
        await assertShown(page, passes, byVolumeThenSymbol);
        await runTicks(page, 5);
        await assertShown(page, passes, byVolumeThenSymbol, { withCount: true });
      },

      'and follows the selected row through a new order and more ticks': async (page) => {
        const { shown, sorted } = await assertShown(page, passes, byVolumeThenSymbol);
        // By price, it is far from the top.
        const { place } = shown.find(({ place }) => sorted[place].price > 100);
        const { id } = sorted[place];
        await page.locator(`.ag-row[row-index="${place}"] .ag-cell`).first().click();
        await header(page, 'Price').click();
        await page.getByLabel('Symbol Filter Input').fill('');
        const isCheap = ({ price }) => price < 300;
        for (const ticks of [0, 3, 3, 3]) {
          if (ticks) await runTicks(page, ticks);
          const now = await assertShown(page, isCheap, (a, b) => a.price - b.price);
          assert.deepEqual(
            now.shown.filter((row) => row.isSelected).map((row) => now.sorted[row.place].id),
            isCheap(quotes[id]) ? [id] : [],
          );
        }
        await page.setViewportSize(PHONE);
        await assertFitsPhone(page);
      },
    }),
  );
});

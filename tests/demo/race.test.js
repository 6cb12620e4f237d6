import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ON_HARDWARE } from '../support/chromium.js';
import { CHECK_WITH_GPU, CHECK_WITHOUT_GPU } from './device-check.js';
import { load } from './load.js';
import {
  assertFitsPhone,
  bannerText,
  CLIPBOARD,
  goTo,
  inTurn,
  leaveAndReturn,
  PHONE,
  press,
  radio,
  readClipboard,
  SMALL,
  tableRows,
  useSite,
  withWorkerSource,
} from './site.js';

const visit = useSite();
const SERIES = ['Built-in', 'wgsort CPU', 'wgsort GPU, with transfers', 'wgsort GPU alone'];

async function outcome(page) {
  await page.getByRole('button', { name: 'Start', exact: true }).waitFor();
  return page.textContent('#progress');
}

async function race(page, ...choices) {
  // A change of size ends the race that starts with the view.
  for (const name of ['256K', ...choices]) await radio(page, name).check();
  await press(page, 'Start');
  return outcome(page);
}

const hasPoints = (page) => page.waitForFunction(() => document.querySelector('progress')?.value);

async function assertPlottedAndCopied(page, series) {
  const [header, ...rows] = await tableRows(page, '#times');
  assert.deepEqual(header, ['Keys', ...series]);
  assert.deepEqual(
    rows.map(([size]) => size),
    ['256', '1,024', '4,096', '16,384'],
  );
  assert.equal(await page.locator('#plot [aria-label=line] path').count(), series.length);
  assert.equal(
    await page.locator('#plot [aria-label=dot]').first().locator('circle').count(),
    4 * series.length,
  );

  await press(page, 'Copy figures');
  await page.getByText('Copied, with').waitFor();
  const copied = (await readClipboard(page)).split('\n');
  assert.ok(copied.includes(await page.textContent('#adapter')));
  const inMs = (shown) =>
    Number.parseFloat(shown) * { µs: 1e-3, ms: 1, s: 1e3 }[shown.split(' ')[1]];
  for (const [i, [, ...times]] of rows.entries()) {
    const [, ...figures] = copied.at(i - rows.length).split('\t');
    for (const [j, time] of times.entries()) {
      assert.ok(Math.abs(inMs(time) / figures[j] - 1) < 0.011, `${time} as ${figures[j]}`);
    }
  }
}

/** Stands in for the worker. */
function postKnownTimes({ data: { sweep } }) {
  for (const size of sweep.sizes) {
    const ms = { builtin: size / 1000, cpu: size / 5000, gpu: 2, resident: 0.1 };
    for (const series of sweep.series) postMessage({ point: { series, size, ms: ms[series] } });
  }
}

const raceKnownTimes = (page, size) =>
  withWorkerSource(
    page,
    () => `onmessage = ${postKnownTimes};`,
    () => race(page, size),
  );

const WITH_GPU = {
  async 'a race of sort is plotted and copied'(page) {
    await page.locator('#times').waitFor();
    // On a software adapter, the race that starts with the view has this size.
    assert.match(await (ON_HARDWARE ? race(page, '16K') : outcome(page)), /Every result matched/);
    await assertPlottedAndCopied(page, SERIES);
  },

  async 'the crossovers are ringed where the lines cross, and named below the plot'(page) {
    await raceKnownTimes(page, '16K');
    assert.match(await page.textContent('#verdict'), /GPU runs at 8\.2× .* about 2,000 keys/);
    assert.equal(await page.locator('#plot [aria-description=crossover] circle').count(), 2);
    const notes = page.getByText(/GPU passes/);
    assert.deepEqual(await notes.allTextContents(), [
      'GPU passes Built-in at 2,000 keys',
      'GPU passes wgsort CPU at 10,000 keys',
    ]);
    const plot = await page.locator('#plot').boundingBox();
    assert.ok((await notes.first().boundingBox()).y >= plot.y + plot.height);
  },

  async 'on a phone every size and decade has a label of its own'(page) {
    await page.setViewportSize(PHONE);
    await raceKnownTimes(page, '16M');
    await assertFitsPhone(page);
    const labels = (axis) =>
      page.locator(`#plot [aria-label="${axis}-axis tick label"] text`).allTextContents();
    assert.equal(`${await labels('x')}`, '256,1K,4K,16K,64K,256K,1M,4M,16M');
    assert.equal(`${await labels('y')}`, '10 µs,0.1 ms,1 ms,10 ms,100 ms,1 s,10 s,100 s');
  },
};

const WITHOUT_GPU = {
  async 'a race pauses while its view is out of sight, and goes on from there'(page) {
    for (const name of ['argsort', '16K']) await radio(page, name).check();
    // The first worker posts one point, so that the race cannot end before the visitor leaves.
    const onePoint =
      'const post1 = postMessage; postMessage = (m) => { post1(m); postMessage = () => {}; };';
    const [worker] = await withWorkerSource(
      page,
      (source) => onePoint + source,
      () => Promise.all([page.waitForEvent('worker'), press(page, 'Start'), hasPoints(page)]),
    );
    const [, [, first]] = await tableRows(page, '#times');
    await Promise.all([worker.waitForEvent('close'), goTo(page, 'Watch')]);
    await goTo(page, 'Race');
    assert.match(await outcome(page), /Every result matched/);
    assert.equal((await tableRows(page, '#times'))[1][1], first);
    await assertPlottedAndCopied(page, SERIES.slice(0, 2));
  },

  async 'finished figures outlast a visit to another view'(page) {
    const before = await tableRows(page, '#times');
    await leaveAndReturn(page);
    assert.deepEqual(await tableRows(page, '#times'), before);
    assert.match(await page.textContent('#verdict'), /^At 16,384 keys/);
  },

  async 'a copy that the browser refuses is explained, until one succeeds'(page) {
    await page.evaluate(() => {
      navigator.clipboard.writeText = async () => {
        delete navigator.clipboard.writeText;
        throw new DOMException('Write permission denied.', 'NotAllowedError');
      };
    });
    await press(page, 'Copy figures');
    assert.match(await bannerText(page), /^The browser did not allow the copy/);
    await press(page, 'Copy figures');
    assert.ok(await page.isHidden('#failure'));
  },

  async 'cancelling ends the worker'(page) {
    await radio(page, '16M').check();
    const [worker] = await Promise.all([page.waitForEvent('worker'), press(page, 'Start')]);
    await hasPoints(page);
    await Promise.all([worker.waitForEvent('close'), press(page, 'Cancel')]);
    assert.equal(await page.textContent('#progress'), 'Cancelled.');
  },

  async 'results that differ stop the race'(page) {
    const unsorted = 'Float32Array.prototype.toSorted = function () { return this.slice(); };';
    const said = await withWorkerSource(
      page,
      (source) => unsorted + source,
      () => race(page, 'sort', '16K'),
    );
    assert.match(said, /wgsort CPU gave .* at position \d+/);
  },
};

test('a GPU that loses only at the last size is credited with the others', async () => {
  const { verdictOf } = await load('race/summary.ts');
  const sweep = { sizes: [256, 1024, 4096, 16_384], series: ['builtin', 'cpu', 'gpu'] };
  const verdict = (...gpu) =>
    verdictOf(
      sweep,
      sweep.sizes.flatMap((size, i) =>
        sweep.series.map((series) => ({ series, size, ms: series === 'gpu' ? gpu[i] : 2 })),
      ),
    );
  assert.match(
    verdict(3, 1, 1, 3),
    /beats the built-in at 1,024 and 4,096 keys, but not at the largest/,
  );
  assert.match(verdict(3, 3, 3, 3), /does not overtake/);
});

test('Race with WebGPU', (t) =>
  visit('#race', { viewport: SMALL, ...CLIPBOARD }, inTurn(t, { ...WITH_GPU, ...CHECK_WITH_GPU })));
test('Race without WebGPU', (t) =>
  visit(
    '#race',
    { gpu: false, ...CLIPBOARD },
    inTurn(t, { ...WITHOUT_GPU, ...CHECK_WITHOUT_GPU }),
  ));

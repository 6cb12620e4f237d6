import assert from 'node:assert/strict';
import { test } from 'node:test';
import { press, tableRows, useSite } from './site.js';

const visit = useSite();
const SERIES = ['Built-in', 'wgsort CPU', 'wgsort GPU, with transfers', 'wgsort GPU alone'];

async function race(page, ...choices) {
  // A change of size ends the race that starts with the view.
  for (const name of ['256K', ...choices])
    await page.getByRole('radio', { name, exact: true }).check();
  await press(page, 'Start');
  await page.getByRole('button', { name: 'Start' }).waitFor();
  return page.textContent('#progress');
}

for (const [gpu, call] of [
  [true, 'sort'],
  [false, 'argsort'],
]) {
  test(`a race of ${call} is plotted and copied, ${gpu ? 'with' : 'without'} WebGPU`, () =>
    visit('#race', { gpu, permissions: ['clipboard-read', 'clipboard-write'] }, async (page) => {
      assert.match(await race(page, call, '16K'), /Every result matched/);
      const series = SERIES.slice(0, gpu ? 4 : 2);
      const [header, ...rows] = await tableRows(page, '.figures');
      assert.deepEqual(header, ['Keys', ...series]);
      assert.deepEqual(
        rows.map(([size]) => size),
        ['256', '1,024', '4,096', '16,384'],
      );
      assert.equal(await page.locator('#plot [aria-label=line] path').count(), series.length);

      await press(page, 'Copy figures');
      await page.getByText('Copied').waitFor();
      const copied = (await page.evaluate(() => navigator.clipboard.readText())).split('\n');
      assert.ok(copied.includes(await page.textContent('#adapter')));
      const inMs = (shown) =>
        Number.parseFloat(shown) * { µs: 1e-3, ms: 1, s: 1e3 }[shown.split(' ')[1]];
      for (const [i, [, ...times]] of rows.entries()) {
        const [, ...figures] = copied.at(i - rows.length).split('\t');
        for (const [j, time] of times.entries()) {
          assert.ok(Math.abs(inMs(time) / figures[j] - 1) < 0.011, `${time} as ${figures[j]}`);
        }
      }
    }));
}

test('cancelling ends the worker', () =>
  visit('#race', { gpu: false }, async (page) => {
    await page.waitForFunction(() => document.querySelector('progress')?.value > 0);
    await page.getByRole('radio', { name: '16M' }).check();
    const [worker] = await Promise.all([page.waitForEvent('worker'), press(page, 'Start')]);
    await page.waitForFunction(() => document.querySelector('progress').value > 0);
    await Promise.all([worker.waitForEvent('close'), press(page, 'Cancel')]);
    assert.equal(await page.textContent('#progress'), 'Cancelled.');
  }));

/** Rewrites the source of the worker that the next race starts. */
async function alterWorker(page, alter) {
  await page.waitForFunction(() => document.querySelector('progress')?.value > 0);
  await page.route(/worker-.*\.js$/, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: alter(await response.text()) });
  });
}

test('results that differ stop the race', () =>
  visit('#race', { gpu: false }, async (page) => {
    const unsorted = 'Float32Array.prototype.toSorted = function () { return this.slice(); };';
    await alterWorker(page, (source) => unsorted + source);
    assert.match(await race(page, '16K'), /wgsort CPU gave .* at position \d+/);
  }));

test('the crossover is marked where the lines cross', () =>
  visit('#race', {}, async (page) => {
    const knownTimes = ({ data: { sizes, series } }) => {
      for (const size of sizes) {
        const ms = { builtin: size / 1000, cpu: size / 5000, gpu: 2, resident: 0.1 };
        for (const name of series) postMessage({ point: { series: name, size, ms: ms[name] } });
      }
    };
    await alterWorker(page, () => `onmessage = ${knownTimes};`);
    await race(page, '16K');
    assert.match(await page.textContent('#verdict'), /GPU runs at 8\.2× .* about 2,000 keys/);
    assert.deepEqual(await page.locator('#plot [aria-label=text] text').allTextContents(), [
      'GPU passes Built-inat 2,000 keys',
      'GPU passes wgsort CPUat 10,000 keys',
    ]);
  }));

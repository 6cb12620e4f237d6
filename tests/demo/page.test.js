import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { ON_HARDWARE } from '../support/chromium.js';
import { BUILT_SITE, choose, readPixels, settled, useSite } from './site.js';

const visit = useSite();

/** The height of the drawing in each pixel column, to the right of the axis labels. */
function skyline({ width, height, at }) {
  const isBar = ([red, green, blue, alpha]) =>
    alpha > 60 && Math.max(red, green, blue) - Math.min(red, green, blue) > 40;
  return Array.from({ length: width - 100 }, (_, i) => {
    let y = 0;
    while (y < height && !isBar(at(100 + i, y))) y++;
    return height - y;
  });
}

const falls = (heights) => heights.filter((height, i) => height < heights[i - 1] - 1).length;

for (const gpu of [true, false]) {
  test(`the first page sorts and times the delays, ${gpu ? 'with' : 'without'} WebGPU`, () =>
    visit('', { gpu }, async (page) => {
      await settled(page);
      await choose(page, '20,000');
      const lines = (await readFile(`${BUILT_SITE}flights.csv`, 'utf8')).split('\n');
      const delays = lines.slice(1, 20_001).map((line) => Number(line.split(',')[3]));
      const range = [Math.min(...delays), Math.max(...delays).toLocaleString('en')];
      assert.equal(await page.textContent('#summary'), `from ${range.join(' to ')} minutes`);
      assert.ok(falls(skyline(await readPixels(page, '#before'))) > 50);
      assert.equal(falls(skyline(await readPixels(page, '#after'))), 0);

      const times = await page.locator('.times dd').allTextContents();
      assert.equal(times.length, gpu ? 3 : 2);
      for (const time of times) assert.match(time, /^[\d.]+ (µs|ms|s)$/);

      const [chip, note] = await page.locator('#adapter, #adapter-note').allTextContents();
      if (!gpu) return assert.match(note, /offers no adapter/);
      const { vendor, description } = await page.evaluate(async () => {
        const { info } = await navigator.gpu.requestAdapter();
        return { vendor: info.vendor, description: info.description };
      });
      assert.ok(chip.includes(description || vendor));
      assert.ok((await page.textContent('#verdict')).includes(chip));
      assert.equal(/software adapter/.test(note), !ON_HARDWARE);
    }));
}

test('a browser with no WebGPU at all is told so, and GPU-only views explain themselves', () =>
  visit('#watch', { gpu: false, init: () => delete Navigator.prototype.gpu }, async (page) => {
    await page.getByText('does not imitate them').waitFor();
    assert.match(await page.textContent('#adapter-note'), /has no WebGPU/);
    await page.getByRole('link', { name: 'Particles' }).click();
    await page.getByText('without leaving the GPU').waitFor();
    await page.getByRole('link', { name: 'Sort pixels on the CPU' }).click();
    await page.getByText('One call').waitFor();
  }));

test('every view is reached by keyboard, shows its code, and fits a phone', () =>
  visit('', { viewport: { width: 360, height: 700 }, colorScheme: 'dark' }, async (page) => {
    const calls = {
      Watch: 'sorter.trace(',
      Race: 'await sort(',
      Table: 'argsortBy(',
      Pixels: 'sortByKey(',
      Particles: 'job.encode(',
    };
    await page.keyboard.press('Tab');
    for (const [name, call] of Object.entries(calls)) {
      await page.keyboard.press('Tab');
      await page.keyboard.press('Enter');
      await page.locator('pre', { hasText: call }).waitFor();
      assert.equal(await page.title(), `${name} · wgsort`);
      if (name !== 'Race') await settled(page);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, name);
    }
  }));

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { choose, dropFile, press, readPixels, settled, useSite } from './site.js';

const visit = useSite();
const brightness = ([red, green, blue]) => Math.floor((77 * red + 150 * green + 29 * blue) / 256);

function linesOf({ width, height, at }, along) {
  const [lines, length] = along === 'Rows' ? [height, width] : [width, height];
  return Array.from({ length: lines }, (_, line) =>
    Array.from({ length }, (_, i) => (along === 'Rows' ? at(i, line) : at(line, i))),
  );
}

function sortDarkRuns(line, threshold, sign) {
  const result = [];
  let run = [];
  for (const pixel of [...line, undefined]) {
    if (pixel && brightness(pixel) < threshold) {
      run.push(pixel);
      continue;
    }
    result.push(...run.sort((a, b) => sign * (brightness(a) - brightness(b))), pixel);
    run = [];
  }
  return result.slice(0, -1);
}

async function assertSorted(page, along, threshold, sign) {
  const original = linesOf(await readPixels(page, '#original'), along);
  const sorted = linesOf(await readPixels(page, '#sorted'), along);
  assert.ok(`${sorted}` !== `${original}`);
  for (const [i, line] of original.entries()) {
    assert.equal(`${sorted[i]}`, `${sortDarkRuns(line, threshold, sign)}`, `${along} ${i}`);
  }
}

for (const side of ['GPU', 'CPU']) {
  test(`pixels are sorted in lines and in runs on the ${side}`, () =>
    visit('#pixels', { gpu: side === 'GPU' }, async (page) => {
      await settled(page);
      await assertSorted(page, 'Columns', await page.getByLabel('threshold').inputValue(), -1);

      await dropFile(page, 'notes.txt', 'not a picture');
      await page.getByText('Could not decode notes.txt').waitFor();
      const corner = await page.locator('.compare').boundingBox();
      const png = await page.screenshot({ clip: { ...corner, width: 151, height: 97 } });
      await dropFile(page, 'corner.png', png);
      await page.getByText('14,647 pixels').waitFor();
      assert.ok(await page.isHidden('#problem'));
      assert.deepEqual(
        (await readPixels(page, '#original')).data,
        (await readPixels(page, png)).data,
      );

      await page.getByLabel('threshold').fill('70');
      await choose(page, side, 'Rows', 'Descending');
      await assertSorted(page, 'Rows', 70, -1);
      await choose(page, 'Whole lines');
      await assertSorted(page, 'Rows', 256, -1);
      await choose(page, 'Columns', 'Ascending');
      await assertSorted(page, 'Columns', 256, 1);
      assert.match(await page.textContent('#took'), new RegExp(`on the ${side}`));

      const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Save')]);
      const saved = Buffer.concat(await (await download.createReadStream()).toArray());
      assert.deepEqual(
        (await readPixels(page, saved)).data,
        (await readPixels(page, '#sorted')).data,
      );
    }));
}

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { choose, press, readPixels, settled, useSite } from './site.js';

const visit = useSite();
const KEYS = 128;

/** The bars as drawn, from left to right. */
async function readBars(page) {
  const { width, height, at } = await readPixels(page, '#bars');
  return Array.from({ length: KEYS }, (_, i) => {
    const x = Math.floor(((i + 0.4) * width) / KEYS);
    let top = 0;
    while (top < height && at(x, top)[3] === 0) top++;
    return { key: height - top, colour: at(x, height - 1) };
  });
}

const stageShown = async (page) => Number(await page.inputValue('#scrub'));
const keysOf = (bars) => bars.map(({ key }) => key);
const rising = (a, b) => a.key - b.key;

async function scrubToEnd(page) {
  await page.getByRole('slider', { name: 'Stage' }).press('End');
  assert.ok((await stageShown(page)) > 1, 'too few stages to watch');
}

test('each sort steps through arrangements of its input to the stable order', () =>
  visit('#watch', {}, async (page) => {
    await settled(page);
    const secondStages = new Set();
    for (const [algorithm, direction, sign] of [
      ['Bitonic', 'Ascending', 1],
      ['Merge', 'Ascending', 1],
      ['Radix', 'Descending', -1],
    ]) {
      await choose(page, `${KEYS}`, algorithm, direction);
      const input = await readBars(page);
      const stable = input.toSorted((a, b) => sign * rising(a, b));
      // Only because ties differ in colour does the last comparison check stability.
      assert.ok(new Set(keysOf(input)).size < KEYS / 4);
      assert.equal(new Set(input.map(({ colour }) => `${colour}`)).size, KEYS);

      await press(page, 'Next stage');
      await press(page, 'Next stage');
      const early = await readBars(page);
      assert.notDeepEqual(early, stable);
      assert.deepEqual(early.map(JSON.stringify).sort(), input.map(JSON.stringify).sort());
      assert.match(await page.textContent('#stage-effect'), /moved, leaving \d+ sorted runs/);
      secondStages.add(JSON.stringify(early));

      await scrubToEnd(page);
      assert.deepEqual(await readBars(page), stable, algorithm);
      assert.match(await page.textContent('#stage-effect'), /leaving 1 sorted run\./);
    }
    assert.equal(secondStages.size, 3, 'each algorithm takes its own way');
  }));

test('select ends in the stable split around the median, which stays lit', () =>
  visit('#watch', {}, async (page) => {
    await page.getByLabel('Input', { exact: true }).selectOption('Five values');
    await choose(page, `${KEYS}`, 'Select');
    const input = await readBars(page);
    const median = input.toSorted(rising)[KEYS / 2];
    const group = (side) => input.filter((bar) => Math.sign(rising(bar, median)) === side);
    await scrubToEnd(page);
    const bars = await readBars(page);
    assert.deepEqual(keysOf(bars), keysOf([-1, 0, 1].flatMap(group)));
    assert.deepEqual(
      bars.filter(({ colour }) => colour[3] === 255),
      group(0),
    );
  }));

test('it plays by itself unless motion is reduced, and pauses and steps back', async () => {
  await visit('#watch', {}, async (page) => {
    await settled(page);
    assert.equal(await page.textContent('#play'), 'Play');
  });
  await visit('#watch', { reducedMotion: 'no-preference' }, async (page) => {
    await page.waitForFunction(() => document.querySelector('#scrub')?.valueAsNumber > 0);
    await press(page, 'Pause');
    const paused = await stageShown(page);
    await press(page, 'Previous stage');
    assert.equal(await stageShown(page), paused - 1);
    await press(page, 'Play');
    await page.waitForFunction(
      (at) => document.querySelector('#scrub').valueAsNumber >= at,
      paused,
    );
  });
});

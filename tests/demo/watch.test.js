import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gateReadbacks, whileInFlight } from './gpu-spy.js';
import {
  assertFitsPhone,
  choose,
  inTurn,
  PHONE,
  press,
  radio,
  readPixels,
  SMALL,
  settled,
  useSite,
} from './site.js';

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

const TESTS = {
  async 'each sort steps through arrangements of its input to the stable order'(page) {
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
  },

  async 'sample sort gathers each key near its place, then sorts the buckets from the left'(page) {
    await choose(page, `${KEYS}`, 'Sample', 'Ascending');
    assert.match(await page.textContent('pre'), /algorithm: 'sample'/);
    const stable = (await readBars(page)).toSorted(rising).map(JSON.stringify);
    const stages = [];
    for (let left = Number(await page.getAttribute('#scrub', 'max')); left > 0; left--) {
      await press(page, 'Next stage');
      const bars = (await readBars(page)).map(JSON.stringify);
      const gaps = bars.map((bar, place) => Math.abs(stable.indexOf(bar) - place));
      const gap = Math.max(...gaps);
      const effect = gap > 0 ? `within ${gap} place` : '1 sorted run';
      assert.match(await page.textContent('#stage-effect'), RegExp(` ${effect}`));
      const placed = gap > 0 ? gaps.findIndex(Boolean) : KEYS;
      stages.push({ label: await page.textContent('#stage-label'), gap, placed });
    }
    const [grouped, gathered, ...sorting] = stages;
    assert.match(grouped.label, /^Group tiles/);
    assert.match(gathered.label, /^Gather/);
    assert.ok(grouped.gap > KEYS / 2 && gathered.gap > 0 && gathered.gap < KEYS / 8);
    for (const { label, placed } of sorting) {
      const buckets = Number(label.match(/^Sort the first (\d+) buckets$/)[1]);
      assert.ok(placed >= (KEYS * (buckets - 1)) / 32, `${label}: ${placed} keys are in place`);
    }
    assert.equal(sorting.at(-1).gap, 0);
  },

  async 'select ends in the stable split around the median, which stays lit'(page) {
    await page.getByLabel('Input', { exact: true }).selectOption('Five values');
    await choose(page, `${KEYS}`, 'Select', 'Ascending');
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
  },

  async 'select rules keys out even if none of them has to move'(page) {
    await page.getByLabel('Input', { exact: true }).selectOption('Reversed');
    await choose(page, 'Select', 'Descending');
    const input = keysOf(await readBars(page));
    const counts = [];
    for (let left = Number(await page.getAttribute('#scrub', 'max')); left > 0; left--) {
      await press(page, 'Next stage');
      const lit = (await readBars(page)).filter(({ colour }) => colour[3] === 255);
      assert.match(await page.textContent('#stage-effect'), RegExp(`leaving ${lit.length} `));
      counts.push(lit.length);
    }
    assert.deepEqual(
      counts,
      counts.toSorted((a, b) => b - a),
    );
    assert.ok(new Set(counts).size > 2, `${counts}`);
    assert.equal(counts.at(-1), input.filter((key) => key === input[KEYS / 2]).length);
  },

  async 'while a trace loads, the words and the code are those of the newest choice'(page) {
    await whileInFlight(
      page,
      () => radio(page, 'Bitonic').check(),
      async () => {
        await radio(page, 'Merge').check();
        assert.equal(await page.textContent('#stage-label'), 'Loading merge…');
        assert.match(await page.textContent('#method'), /^Merge sort/);
        assert.match(await page.textContent('pre'), /algorithm: 'merge'/);
        assert.ok(await page.isDisabled('#play'));
      },
    );
    await settled(page);
    assert.equal(await page.textContent('#stage-label'), 'Input');
  },

  async 'it plays by itself unless motion is reduced, and pauses and steps back'(page) {
    assert.equal(await page.textContent('#play'), 'Play');
    await page.emulateMedia({ reducedMotion: 'no-preference' });
    await choose(page, 'Bitonic');
    await page.waitForFunction(() => document.querySelector('#scrub').valueAsNumber > 0);
    await press(page, 'Pause');
    const paused = await stageShown(page);
    await press(page, 'Previous stage');
    assert.equal(await stageShown(page), paused - 1);
    await press(page, 'Play');
    await page.waitForFunction(
      (at) => document.querySelector('#scrub').valueAsNumber >= at,
      paused,
    );
  },

  async 'the choices stay inside their panel on a wide screen'(page) {
    await page.setViewportSize({ width: 1000, height: SMALL.height });
    const spill = await page.$eval('.controls', (all) => all.scrollWidth - all.clientWidth);
    assert.equal(spill, 0);
  },

  async 'on a phone the scrubber has the width of the bars'(page) {
    await page.setViewportSize(PHONE);
    await assertFitsPhone(page);
    const widthOf = async (selector) => (await page.locator(selector).boundingBox()).width;
    assert.equal(await widthOf('#scrub'), await widthOf('#bars'));
  },
};

test('Watch', (t) => visit('#watch', { init: gateReadbacks, viewport: SMALL }, inTurn(t, TESTS)));

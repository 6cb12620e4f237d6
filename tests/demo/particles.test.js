import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readBuffers, spyOnGpu, stableOrder } from './gpu-spy.js';
import { choose, settled, useSite } from './site.js';

const visit = useSite();

test('the points are sorted from far to near in each frame, until the switch is off', () =>
  visit('#particles', { init: spyOnGpu }, async (page) => {
    await settled(page);
    await choose(page, '10k');
    await page.getByText('10,000 points, sorted back to front').waitFor();
    assert.ok(!(await page.getByLabel('Spin').isChecked()), 'motion is reduced');
    const scene = page.locator('#scene');
    const spied = (name) => page.evaluate((name) => window.spy[name], name);
    const readbacks = await spied('readbacks');

    async function checkedOrder() {
      const types = { depths: Float32Array, order: Uint32Array };
      const { depths, order } = await readBuffers(page, types);
      assert.deepEqual(order, stableOrder(depths, -1));
      return order;
    }

    const first = await checkedOrder();
    const frames = await spied('frames');
    await scene.press('ArrowRight');
    await page.waitForFunction((frames) => window.spy.frames > frames, frames);
    assert.notDeepEqual(await checkedOrder(), first);
    assert.equal(await spied('readbacks'), readbacks);

    await scene.blur();
    const sorted = await scene.screenshot();
    await page.getByLabel('Sort by depth').uncheck();
    await page.getByText('in stored order').waitFor();
    assert.ok(!sorted.equals(await scene.screenshot()));
    await page.getByLabel('Sort by depth').check();
    await page.getByText('sorted back to front').waitFor();
    assert.ok(sorted.equals(await scene.screenshot()));

    await page.getByLabel('Spin').check();
    await page.getByText('frames a second').waitFor();
  }));

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readBuffers, spyOnGpu, stableOrder } from './gpu-spy.js';
import { assertFitsPhone, bannerText, choose, PHONE, press, settled, useSite } from './site.js';

const visit = useSite();

test('the points are sorted from far to near in each frame, until the switch is off', (t) =>
  visit('#particles', { init: spyOnGpu, viewport: { ...PHONE, height: 1000 } }, async (page) => {
    await settled(page);
    await choose(page, '10k');
    await page.getByText('10,000 points, sorted back to front').waitFor();
    assert.ok(!(await page.getByLabel('Spin').isChecked()), 'motion is reduced');
    const scene = page.locator('#scene');
    const spied = (name) => page.evaluate((name) => window.spy[name], name);
    const readbacks = await spied('readbacks');

    async function checkedOrder() {
      const types = { depths: Float32Array, order: Uint32Array, visible: Uint32Array };
      const { depths, order, visible } = await readBuffers(page, types);
      const drawn = order.subarray(0, visible[0]);
      assert.deepEqual(drawn, stableOrder(depths, -1));
      return drawn;
    }

    const first = await checkedOrder();
    assert.equal(first.length, 10_000);
    const frames = await spied('frames');
    await scene.press('ArrowRight');
    await page.waitForFunction((frames) => window.spy.frames > frames, frames);
    assert.notDeepEqual(await checkedOrder(), first);
    assert.equal(await spied('readbacks'), readbacks);

    const isLeftToBrowser = (init) =>
      scene.evaluate(
        (canvas, init) =>
          canvas.dispatchEvent(
            new KeyboardEvent('keydown', { key: 'ArrowLeft', cancelable: true, ...init }),
          ),
        init,
      );
    assert.ok(await isLeftToBrowser({ altKey: true }));
    assert.ok(await isLeftToBrowser({ metaKey: true }));

    // The dither of the gradient behind the points changes when a part of the page is repainted.
    const picture = () => scene.screenshot({ style: '#scene { background: black !important }' });
    await scene.blur();
    const sorted = await picture();
    await page.getByLabel('Sort by depth').uncheck();
    await page.getByText('in stored order').waitFor();
    assert.ok(!sorted.equals(await picture()));
    await page.getByLabel('Sort by depth').check();
    await page.getByText('sorted back to front').waitFor();
    assert.ok(sorted.equals(await picture()));

    async function setCulling(isOn) {
      const frames = await spied('frames');
      await page.getByLabel('Cull the near half').setChecked(isOn);
      await page.waitForFunction((frames) => window.spy.frames > frames, frames);
      return (await checkedOrder()).length;
    }
    const left = await setCulling(true);
    assert.ok(left > 3000 && left < 7000, `${left} points are left`);
    assert.match(await page.textContent('#state'), /^10,000 points, less the near ones,/);
    assert.ok(!sorted.equals(await picture()));
    assert.equal(await setCulling(false), 10_000);

    await assertFitsPhone(page);

    await t.test(
      'a lost device is reported, and trying again brings the same picture back',
      async () => {
        await page.evaluate(() => window.spy.loseDevice('order'));
        assert.match(await bannerText(page), /lost its connection to the GPU/);
        await press(page, 'Try again');
        await page.getByText('sorted back to front').waitFor();
        assert.ok(sorted.equals(await picture()));
      },
    );

    await t.test('it spins only while it is in sight', async () => {
      await page.getByLabel('Spin').check();
      await page.getByText('frames a second').waitFor();
      // Without a click, which waits for several of a software adapter's slow frames.
      const drawnAway = await page.evaluate(async () => {
        const left = new Promise((resolve) => addEventListener('hashchange', resolve));
        location.hash = '#pixels';
        await left;
        const { frames } = window.spy;
        await window.spy.read(['order']);
        for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
        return window.spy.frames - frames;
      });
      assert.equal(drawnAway, 0);
      const drawn = await spied('frames');
      await page.goBack();
      await page.waitForFunction((drawn) => window.spy.frames > drawn, drawn);
    });
  }));

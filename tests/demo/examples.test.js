import assert from 'node:assert/strict';
import { test } from 'node:test';
import { holdFrames, readBuffers, spyOnGpu, stableOrder } from './gpu-spy.js';
import { readPixels, useSite } from './site.js';

const visit = useSite();
const SIDE = 400;
const viewport = { width: SIDE, height: SIDE };

/** Runs in the page: three.js announces its renderer to this hook, which leads to the camera. */
function findCamera() {
  window.__THREE_DEVTOOLS__ = new EventTarget();
  window.__THREE_DEVTOOLS__.addEventListener('observe', ({ detail }) => {
    if (!detail.isScene) return;
    detail.onBeforeRender = (_renderer, _scene, camera) => {
      if (camera.isPerspectiveCamera) window.camera = camera;
    };
  });
}

async function assertTellsOfLoss(page, label) {
  await page.evaluate((label) => window.spy.loseDevice(label), label);
  await page
    .locator('[role=status]', { hasText: 'The GPU was lost' })
    .waitFor({ state: 'attached' });
  const frames = await page.evaluate(() => window.spy.frames);
  await stepFrame(page);
  assert.equal(await page.evaluate(() => window.spy.frames), frames);
}

async function start(page) {
  const status = page.getByRole('status');
  await status.filter({ hasNotText: 'Starting' }).waitFor();
  assert.match(await status.textContent(), /^Sorting/);
  await page.addStyleTag({ content: 'header { display: none }' });
}

const stepFrame = (page) => page.evaluate(() => window.stepFrame());
const toSrgb = (c) => 255 * (c < 0.0031308 ? 12.92 * c : 1.055 * c ** (1 / 2.4) - 0.055);

/** The particles as the camera sees them: depth, and a disc in pixels. */
function project(positions, colours, { view, focal }) {
  return Array.from({ length: positions.length / 4 }, (_, i) => {
    const [x, y, z] = [0, 1, 2].map((row) =>
      [0, 1, 2, 3].reduce((sum, k) => sum + view[4 * k + row] * positions[4 * i + k], 0),
    );
    const scale = (focal * SIDE) / 2 / -z;
    const colour = colours.subarray(4 * i, 4 * i + 3);
    return { z, x: SIDE / 2 + x * scale, y: SIDE / 2 - y * scale, radius: 0.045 * scale, colour };
  });
}

/** Of the sampled pixels that show a disc, the share that looks as `discs` painted in turn would. */
function agreement(picture, discs) {
  let [covered, alike] = [0, 0];
  for (let y = 0; y < SIDE; y += 9) {
    for (let x = 0; x < SIDE; x += 9) {
      const here = discs.filter((d) => (d.x - x - 0.5) ** 2 + (d.y - y - 0.5) ** 2 < d.radius ** 2);
      if (here.length === 0) continue;
      const blend = (c) => here.reduce((under, { colour }) => 0.4 * under + 0.6 * colour[c], 0);
      covered++;
      if ([0, 1, 2].every((c) => Math.abs(toSrgb(blend(c)) - picture.at(x, y)[c]) < 3)) alike++;
    }
  }
  assert.ok(covered > 200);
  return alike / covered;
}

test('three.js draws its particles back to front, wherever the camera goes', () =>
  visit(
    'examples/three/index.html',
    { viewport, init: [spyOnGpu, holdFrames, findCamera] },
    async (page) => {
      await start(page);
      const readbacks = await page.evaluate(() => window.spy.readbacks);

      async function checkedOrder() {
        await stepFrame(page);
        const {
          positions,
          colours,
          depths,
          order,
          'draw args': drawArgs,
        } = await readBuffers(page, {
          positions: Float32Array,
          colours: Float32Array,
          depths: Float32Array,
          order: Uint32Array,
          'draw args': Uint32Array,
        });
        const camera = await page.evaluate(() => ({
          view: window.camera.matrixWorldInverse.elements,
          focal: window.camera.projectionMatrix.elements[5],
        }));
        const discs = project(positions, colours, camera);
        const isOutside = ({ x, y, z }) => z > -0.1 || Math.min(x, y) < 0 || Math.max(x, y) > SIDE;
        const isRight = (disc, i) =>
          Number.isNaN(depths[i]) ? isOutside(disc) : Math.abs(disc.z - depths[i]) < 1e-4;
        assert.ok(discs.every(isRight));
        const drawn = order.subarray(0, drawArgs[1]);
        assert.deepEqual(drawn, stableOrder(depths, 1));

        const picture = await readPixels(page, await page.screenshot());
        const backToFront = discs.toSorted((a, b) => a.z - b.z);
        // Rounding at the rims of discs accounts for the rest.
        assert.ok(agreement(picture, backToFront) > 0.9, `${agreement(picture, backToFront)}`);
        assert.ok(agreement(picture, discs) < 0.5, 'stored order would look the same');
        return drawn;
      }

      const before = await checkedOrder();
      await page.mouse.move(100, 300);
      await page.mouse.down();
      await page.mouse.move(260, 240);
      await page.mouse.up();
      assert.notDeepEqual(await checkedOrder(), before);
      await page.evaluate(() => window.camera.position.multiplyScalar(0.55));
      const { length } = await checkedOrder();
      assert.ok(length < 0.95 * before.length, `${length} of ${before.length} are drawn close up`);
      assert.equal(await page.evaluate(() => window.spy.readbacks), readbacks);
      await assertTellsOfLoss(page, 'order');
    },
  ));

test('the plain example draws the discs outside its window, back to front', () =>
  visit('examples/webgpu/index.html', { viewport, init: [spyOnGpu, holdFrames] }, async (page) => {
    await start(page);
    await stepFrame(page);
    const types = { 'draw args': Uint32Array, depths: Float32Array, order: Uint32Array };
    const { 'draw args': drawArgs, depths, order } = await readBuffers(page, types);
    const expected = stableOrder(depths, -1);
    assert.ok(expected.length > order.length / 2 && expected.length < order.length);
    assert.deepEqual([...drawArgs], [4, expected.length, 0, 0]);
    assert.deepEqual(order.subarray(0, expected.length), expected);
    for (const id of expected) {
      const y = 1 - (2 * (id + 0.5)) / order.length;
      const depth = Math.sin(2 * Math.PI * 0.381966 * id) * Math.sqrt(1 - y * y);
      assert.ok(Math.abs(depths[id] - depth) < 0.01, `disc ${id} has its depth`);
    }
    const { data } = await readPixels(page, await page.screenshot());
    assert.ok(data.filter((value, i) => i % 4 === 0 && value > 20).length > SIDE ** 2 / 8);
    await assertTellsOfLoss(page, 'order');
  }));

test('the demo links to both examples, which say when WebGPU is missing', () =>
  visit('#watch', { gpu: false }, async (page) => {
    for (const name of ['plain WebGPU example', 'three.js example']) {
      await page.getByRole('link', { name }).click();
      await page.getByText('This example needs WebGPU').waitFor();
      await page.getByRole('link', { name: 'Back to the demo' }).click();
    }
  }));

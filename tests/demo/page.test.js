import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { preview } from 'vite';
import { ON_HARDWARE } from '../support/chromium.js';
import { gateReadbacks, whileInFlight } from './gpu-spy.js';
import {
  assertFitsPhone,
  BUILT_SITE,
  bannerText,
  choose,
  goTo,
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

async function assertSortedAndTimed(page, laps) {
  await settled(page);
  await choose(page, '20,000');
  const delays = new Int16Array(new Uint8Array(await readFile(`${BUILT_SITE}delays.i16`)).buffer);
  const first = delays.subarray(0, 20_000);
  const range = [Math.min(...first), Math.max(...first).toLocaleString('en')];
  assert.equal(await page.textContent('#summary'), `from ${range.join(' to ')} minutes`);
  assert.ok(falls(skyline(await readPixels(page, '#before'))) > 50);
  assert.equal(falls(skyline(await readPixels(page, '#after'))), 0);

  const times = await page.locator('.times dd').allTextContents();
  assert.equal(times.length, laps);
  for (const time of times) assert.match(time, /^[\d.]+ (µs|ms|s)$/);
}

const WITH_GPU = {
  async 'it gives up timing a size that is no longer chosen'(page) {
    await whileInFlight(
      page,
      () => radio(page, '20,000').check(),
      async () => {
        await radio(page, '200,000').check();
        await page.getByText('Timing 200,000 delays').waitFor();
        await radio(page, '20,000').check();
        await page.getByText('Timing 20,000 delays').waitFor();
      },
    );
  },

  async 'it sorts and times the delays, and names the adapter'(page) {
    await assertSortedAndTimed(page, 3);
    const [chip, note] = await page.locator('#adapter, #adapter-note').allTextContents();
    const { vendor, description } = await page.evaluate(async () => {
      const { info } = await navigator.gpu.requestAdapter();
      return { vendor: info.vendor, description: info.description };
    });
    assert.ok(chip.includes(description || vendor));
    assert.ok((await page.textContent('#verdict')).includes(chip));
    assert.equal(/software adapter/.test(note), !ON_HARDWARE);
  },
};

test('the first page with WebGPU', (t) =>
  visit(
    '',
    { init: [gateReadbacks, () => window.gate.close()], viewport: SMALL },
    inTurn(t, WITH_GPU),
  ));

test('the first page sorts and times the delays without an adapter', () =>
  visit('', { gpu: false }, async (page) => {
    await assertSortedAndTimed(page, 2);
    assert.match(await page.textContent('#adapter-note'), /offers no adapter/);
  }));

/** Runs in the page: a GPU whose `step` fails. Long waits are cut short. */
function breakGpu(step, hangs) {
  const adapter = { info: { description: 'Broken' }, limits: {}, features: new Set() };
  const fail = () => (hangs ? new Promise(() => {}) : Promise.reject(new Error('planted')));
  adapter.requestDevice = fail;
  navigator.gpu.requestAdapter = step === 'requestAdapter' ? fail : async () => adapter;
  const wait = setTimeout;
  window.setTimeout = (run, ms, ...rest) => wait(run, ms >= 10_000 ? 100 : ms, ...rest);
}

for (const step of ['requestAdapter', 'requestDevice']) {
  for (const hangs of [false, true]) {
    test(`the views keep the CPU when ${step} ${hangs ? 'hangs' : 'rejects'}`, () =>
      visit(
        '#pixels',
        { gpu: false, init: `(${breakGpu})('${step}', ${hangs})`, viewport: SMALL },
        async (page) => {
          await settled(page);
          assert.match(await page.textContent('#took'), /on the CPU/);
          assert.match(
            await page.textContent('#adapter-note'),
            hangs ? /did not answer/ : /would not start \(planted\)/,
          );
          assert.ok(await radio(page, 'GPU').isDisabled());
          assert.ok(await page.getByText('Auto keeps to the CPU').isHidden());
        },
      ));
  }
}

test('the first page says that it is loading, and takes no web page for flights', () =>
  visit('#watch', { gpu: false }, async (page) => {
    const asked = new Promise((resolve) => page.route('**/delays.i16', resolve, { times: 1 }));
    await goTo(page, 'wgsort');
    await page.locator('.stage', { hasText: 'Loading the flights' }).waitFor();
    await (await asked).fulfill({ contentType: 'text/html', body: '<h1>Sign in!</h1>\n' });
    assert.match(await bannerText(page), /sent a web page/);
    assert.equal(await page.getByText('Loading the flights').count(), 0);
    await press(page, 'Try again');
    await settled(page);
  }));

const NO_CONNECTION = 'Part of this page did not download. Check your connection.';

const ON_A_PHONE = {
  async 'a view that needs WebGPU says so, and leads to one that does not'(page) {
    await page.getByText('without leaving the GPU').waitFor();
    assert.match(await page.textContent('#adapter-note'), /has no WebGPU/);
    await goTo(page, 'Sort pixels on the CPU');
    await page.getByText('One call').waitFor();
  },

  async 'data that did not download is explained, in its own view, and can be tried again'(page) {
    await page.route('**/delays.i16', (route) => route.abort(), { times: 2 });
    await goTo(page, 'wgsort');
    assert.equal(await bannerText(page), NO_CONNECTION);
    await page.locator('footer').scrollIntoViewIfNeeded();
    assert.equal(await bannerText(page), NO_CONNECTION);
    await goTo(page, 'Pixels');
    await page.locator('#failure').waitFor({ state: 'hidden' });
    await Promise.all([page.waitForEvent('requestfailed'), page.goBack()]);
    await press(page, 'Try again');
    await settled(page);
    await assertFitsPhone(page);
  },

  async 'Back returns to where the page was scrolled, and a link starts at the top'(page) {
    const link = page.locator('.tour [href="#pixels"]');
    await link.scrollIntoViewIfNeeded();
    const top = () => page.evaluate(() => scrollY);
    const left = await top();
    assert.ok(left > PHONE.height);
    await link.click();
    await page.locator('#save').waitFor();
    assert.equal(await top(), 0);
    await page.goBack();
    await link.waitFor();
    assert.equal(await top(), left);
  },

  async 'a view whose code did not download can be tried again'(page) {
    await page.route('**/*.js', (route) => route.abort());
    await goTo(page, 'Watch');
    assert.equal(await bannerText(page), NO_CONNECTION);
    await page.unrouteAll();
    await press(page, 'Try again');
    await page.getByText('does not imitate them').waitFor();
    assert.ok(await page.isHidden('#failure'));
  },

  async 'every view is reached by keyboard, shows its code, and fits'(page) {
    const calls = {
      Watch: 'sorter.trace(',
      Race: 'await sort(',
      Table: 'argsortBy(',
      Pixels: 'sortByKey(',
      Particles: 'job.encode(',
    };
    await page.focus('.wordmark');
    for (const [name, call] of Object.entries(calls)) {
      await page.keyboard.press('Tab');
      await page.keyboard.press('Enter');
      await page.locator('pre', { hasText: call }).waitFor();
      assert.equal(await page.title(), `${name} · wgsort`);
      if (name === 'Table' || name === 'Pixels') await settled(page);
      await assertFitsPhone(page);
    }
  },
};

test('a phone with no WebGPU at all', (t) => {
  const options = {
    gpu: false,
    init: () => delete Navigator.prototype.gpu,
    viewport: PHONE,
    colorScheme: 'dark',
    expectedErrors: /net::ERR_FAILED/,
  };
  return visit('#particles', options, inTurn(t, ON_A_PHONE));
});

test('the server of `npm start` adds a folder’s last slash, and invents no page', async (t) => {
  const root = fileURLToPath(new URL('../../www', import.meta.url));
  const server = await preview({ root, preview: { host: '127.0.0.1', port: 0 } });
  t.after(() => server.close());
  const [site] = server.resolvedUrls.local;
  const response = await fetch(`${site}examples/three?a=1`);
  assert.equal(response.url, `${site}examples/three/?a=1`);
  assert.match(await response.text(), /<title>wgsort in three\.js/);
  assert.equal((await fetch(`${site}examples/four`)).status, 404);
});

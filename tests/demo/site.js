import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { fileURLToPath } from 'node:url';
import { launchChromium, openPage } from '../support/chromium.js';
import { serve } from '../support/server.js';

export const BUILT_SITE = fileURLToPath(new URL('../../www/dist/', import.meta.url));
const BASE = '/some/base/path/';

/**
 * Serves the built demo below a base path, for one test file. Returns `visit(path, options, use)`,
 * which fails on a request to any other place, or a console error other than `expectedErrors`.
 */
export function useSite() {
  let server;
  const browsers = new Map();
  before(async () => {
    server = await serve({ [BASE]: BUILT_SITE });
  });
  after(async () => {
    for (const browser of browsers.values()) await browser.close();
    server.close();
  });

  return async (path, { gpu = true, init, expectedErrors, ...context }, use) => {
    if (!browsers.has(gpu)) browsers.set(gpu, await launchChromium(gpu ? {} : { adapter: 'none' }));
    const { page, errors } = await openPage(browsers.get(gpu), 'about:blank', {
      reducedMotion: 'reduce',
      ...context,
    });
    const base = server.url + BASE;
    page.setDefaultTimeout(120_000);
    page.on('request', (request) => {
      if (!request.url().startsWith(base)) errors.push(`Requested ${request.url()}`);
    });
    try {
      for (const script of [init ?? []].flat()) await page.addInitScript(script);
      await page.goto(base + path);
      await use(page);
      assert.deepEqual(await page.locator('#failure:visible').allTextContents(), []);
      assert.deepEqual(
        errors.filter((error) => !expectedErrors?.test(error)),
        [],
      );
    } finally {
      await page.context().close();
    }
  };
}

/** Makes a `use` for `visit` that runs named tests on one page, whose kernels then compile once. */
export const inTurn = (t, tests) => async (page) => {
  for (const [name, run] of Object.entries(tests)) await t.test(name, () => run(page));
};

/** Waits until the view has finished its work, and fails if it reported a failure. */
export async function settled(page) {
  await page.waitForSelector('main > [aria-busy=false], #failure:visible');
  assert.equal(await page.textContent('#failure'), '');
}

export const radio = (page, name) => page.getByRole('radio', { name, exact: true });

export async function choose(page, ...labels) {
  for (const name of labels) await radio(page, name).check();
  await settled(page);
}

export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();

export const goTo = (page, name) => page.getByRole('link', { name, exact: true }).click();

/** Goes to the first page, and comes back. */
export async function leaveAndReturn(page) {
  const name = await page.textContent('nav [aria-current]');
  await goTo(page, 'wgsort');
  await page.locator('.hero').waitFor();
  await goTo(page, name);
  await page.locator('.hero').waitFor({ state: 'detached' });
}

/** A software adapter also draws the page, in a time that goes by its area. */
export const SMALL = { width: 600, height: 700 };
export const PHONE = { width: 320, height: 568 };

export async function assertFitsPhone(page) {
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert.equal(width, PHONE.width, await page.title());
}

/** Waits for the banner, checks that all of it is on the screen, and returns its words. */
export async function bannerText(page) {
  const banner = page.locator('#failure');
  await banner.waitFor();
  const { y, height } = await banner.boundingBox();
  assert.ok(y >= 0 && y + height <= page.viewportSize().height, 'the banner is off the screen');
  return banner.locator('p').textContent();
}

/** Runs `action`, and has `alter` rewrite the source of each worker that starts meanwhile. */
export async function withWorkerSource(page, alter, action) {
  await page.route(/worker-.*\.js$/, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: alter(await response.text()) });
  });
  try {
    return await action();
  } finally {
    await page.unrouteAll({ behavior: 'ignoreErrors' });
  }
}

export const CLIPBOARD = { permissions: ['clipboard-read', 'clipboard-write'] };
export const readClipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

/** Drops a file on the page, as from a file manager. */
export function dropFile(page, name, contents) {
  return page.evaluate(
    ([name, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    },
    [name, [...Buffer.from(contents)]],
  );
}

/** The RGBA pixels of a canvas, or of a PNG. */
export async function readPixels(page, source) {
  const png = typeof source === 'string' ? undefined : source.toString('base64');
  const { width, height, base64 } = await page.evaluate(
    async ([selector, png]) => {
      const image = await createImageBitmap(
        png ? new Blob([Uint8Array.fromBase64(png)]) : document.querySelector(selector),
      );
      const { width, height } = image;
      const context = new OffscreenCanvas(width, height).getContext('2d');
      context.drawImage(image, 0, 0);
      const { buffer } = context.getImageData(0, 0, width, height).data;
      return { width, height, base64: new Uint8Array(buffer).toBase64() };
    },
    [png ? undefined : source, png],
  );
  const data = Buffer.from(base64, 'base64');
  const at = (x, y) => [...data.subarray(4 * (y * width + x), 4 * (y * width + x + 1))];
  return { width, height, data, at };
}

export const tableRows = (page, selector) =>
  page.$$eval(`${selector} tr`, (rows) =>
    rows.map((row) => [...row.cells].map((cell) => cell.textContent)),
  );

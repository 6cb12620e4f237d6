import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { fileURLToPath } from 'node:url';
import { launchChromium, openPage } from '../support/chromium.js';
import { serve } from '../support/server.js';

export const BUILT_SITE = fileURLToPath(new URL('../../www/dist/', import.meta.url));
const BASE = '/some/base/path/';

/**
 * Serves the built demo below a base path, for one test file. Returns `visit(path, options, use)`,
 * which fails on a console error or a request to any other place.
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

  return async (path, { gpu = true, init, ...context }, use) => {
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
      assert.deepEqual(errors, []);
    } finally {
      await page.context().close();
    }
  };
}

/** Waits until the view has finished its work, and fails if it reported a failure. */
export async function settled(page) {
  await page.waitForSelector('main > [aria-busy=false], #failure:visible');
  assert.equal(await page.textContent('#failure'), '');
}

export async function choose(page, ...labels) {
  for (const name of labels) await page.getByRole('radio', { name, exact: true }).check();
  await settled(page);
}

export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();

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

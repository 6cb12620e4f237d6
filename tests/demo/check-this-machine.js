// Presses "Check this device" in the built demo, in this machine's Chrome, and prints the report.
// Usage: node tests/demo/check-this-machine.js ADAPTER_PATTERN [BROWSER_FLAG...]

import assert from 'node:assert/strict';
import { chromium } from 'playwright-core';
import { serve } from '../support/server.js';
import { BUILT_SITE, press } from './site.js';

const [adapter, ...flags] = process.argv.slice(2);
assert.ok(adapter, 'Give a pattern for the name of the adapter that is to be checked.');

// Chrome keeps WebGPU off virtual and software adapters, which are all that hosted machines have.
const args = ['--enable-unsafe-webgpu', '--enable-gpu', '--ignore-gpu-blocklist', ...flags];
const executablePath = process.env.CHROME_BIN;
const browser = await chromium.launch({
  args,
  ...(executablePath ? { executablePath } : { channel: 'chrome' }),
});
const server = await serve({ '/': BUILT_SITE });
try {
  const page = await browser.newPage();
  await page.goto(`${server.url}/#race`);
  await press(page, 'Check this device');
  await page.locator('#check-copy:enabled').waitFor({ timeout: 45 * 60_000 });
  const report = await page.textContent('#check samp');
  console.log(report);
  // Chrome may fall back on its own software adapter, which says nothing about this platform.
  assert.match(report, RegExp(`^(Adapter|Vendor and model): .*(${adapter})`, 'im'));
  assert.match(report, /^(\d+) of \1 results were the same on the GPU and the CPU\.$/m);
} finally {
  await browser.close();
  server.close();
}

// Builds a separate crate that depends on wgsort, and runs it natively and in Chromium.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from '../../scripts/shell.js';
import { softwareVulkanEnvironment, wasmEnvironment } from '../../scripts/toolchain.js';
import { launchChromium, ON_HARDWARE, openPage } from '../support/chromium.js';
import { serve } from '../support/server.js';

const REPORT = '1 [2, 0, 3, 1], 1 [2, 0, 3, 1], [2, 0, 3, 1]';

function run([program, ...args], env) {
  const stdio = ['ignore', 'pipe', 'inherit'];
  return execFileSync(program, args, { cwd: ROOT, env: { ...process.env, ...env }, stdio });
}

const nativeEnvironment = ON_HARDWARE ? {} : await softwareVulkanEnvironment();

test('a native app sorts on its own device', () => {
  const printed = run(['cargo', 'run', '--package', 'consumer'], nativeEnvironment);
  assert.equal(String(printed).trim(), REPORT);
});

test('the native example runs', () => {
  const printed = run(['cargo', 'run', '--example', 'depth_sort'], nativeEnvironment);
  const read = (name) => JSON.parse(String(printed).match(RegExp(`${name}: (.*)`))[1]);
  const depthOf = (particle) => Math.sin(Math.fround(Math.sqrt(particle)));
  const inSight = Array.from({ length: 100_000 }, (_, at) => depthOf(at)).filter((it) => it > 0);
  assert.deepEqual(read('Visible'), [inSight.length]);
  const areFarthest = read('First').map((particle) => depthOf(particle) > 0.999999);
  assert.deepEqual(areFarthest, Array(5).fill(true));
});

test("a wasm32 app sorts on wgpu's web backend, and exports only its own bindings", async (t) => {
  const env = await wasmEnvironment();
  const target = 'wasm32-unknown-unknown';
  const site = join(env.CARGO_TARGET_DIR, 'consumer');
  const built = join(env.CARGO_TARGET_DIR, target, 'debug', 'consumer.wasm');
  run(['cargo', 'build', '--package', 'consumer', '--target', target], env);
  run(['wasm-bindgen', built, '--target', 'web', '--out-dir', site], env);
  writeFileSync(join(site, 'index.html'), '<!doctype html>');

  const server = await serve({ '/': site });
  t.after(server.close);
  const browser = await launchChromium();
  t.after(() => browser.close());
  const { page, errors } = await openPage(browser, `${server.url}/`);
  const outcome = await page.evaluate(async () => {
    const app = await import('/consumer.js');
    await app.default();
    return { exports: Object.keys(app), report: await app.report() };
  });
  assert.deepEqual(outcome, { exports: ['default', 'initSync', 'report'], report: REPORT });
  assert.deepEqual(errors, []);
});

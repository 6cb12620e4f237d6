// Runs each test of suites/ inside Chromium, and reports it as a test of Node's. Start it with
// `node scripts/test.js browser kernels faults`, which first stages the packed package beside it.
//
// WGSORT_SEED=n        replays a run
// WGSORT_ONLY=pattern  runs the tests whose "suite: name" matches
// WGSORT_PART=name     runs only one of PARTS
// WGSORT_GPU=hardware  uses the real GPU, and adds the large cases

import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { after, test } from 'node:test';
import { ROOT } from '../../scripts/shell.js';
import { launchChromium, ON_HARDWARE, openPage } from '../support/chromium.js';
import { ISOLATED, serve } from '../support/server.js';
import { readExamples } from './examples.js';

const TIMEOUT_MS = 600_000;
/** A test belongs to the first part that matches. */
const PARTS = {
  faults: /^(faults|kept-faults|known-faults|arbitrary-arguments|soak):/,
  kernels: /^(results:|rankings:|culling: ranked|jobs: every operation|(groups|columns): flights)/,
  browser: /./,
};
const seed = Number(process.env.WGSORT_SEED ?? randomInt(2 ** 31));
const only = new RegExp(process.env.WGSORT_ONLY ?? '');
console.log(`WGSORT_SEED=${seed}`);

const server = await serve({ '/': ROOT }, ISOLATED);
const url = `${server.url}/tests/browser/?seed=${seed}${ON_HARDWARE ? '&hardware' : ''}`;
const browsers = [
  await launchChromium({ args: ['--js-flags=--expose-gc'] }),
  await launchChromium({ adapter: 'none' }),
];
// Suites share a page, and with it their sorters, because compiling kernels is most of the time.
const [withGpu, withoutGpu] = await Promise.all(browsers.map((browser) => openPage(browser, url)));

// This suite goes first, since it compiles many kernels side by side.
const files = [...new Set(['results.js', ...readdirSync(new URL('suites', import.meta.url))])];
const suites = await Promise.all(
  files.map(async (file) => {
    const where = file === 'no-gpu.js' ? withoutGpu : withGpu;
    const path = `./suites/${file}`;
    const names = await where.page.evaluate(
      async (path) => Object.keys((await import(path)).default),
      path,
    );
    return { title: file.replace('.js', ''), where, path, names };
  }),
);

async function close() {
  await Promise.all(browsers.map((browser) => browser.close()));
  server.close();
}

let chosen = 0;

/** Calls a function of page/run.js, and fails on any error that reached the console meanwhile. */
function testInPage(title, { page, errors }, runner, ...args) {
  const part = Object.keys(PARTS).find((name) => PARTS[name].test(title));
  if (part !== (process.env.WGSORT_PART ?? part) || !only.test(title)) return;
  chosen++;
  test(title, { timeout: TIMEOUT_MS }, async (context) => {
    errors.length = 0;
    const note = await page.evaluate(
      async ([runner, args]) => (await import('./page/run.js'))[runner](...args),
      [runner, args],
    );
    if (note) context.diagnostic(note);
    assert.deepEqual(errors.slice(0, 3), []);
  });
}

for (const { title, where, path, names } of suites) {
  for (const name of names) testInPage(`${title}: ${name}`, where, 'runTest', `.${path}`, name);
}
for (const { place, code } of readExamples())
  testInPage(`docs: ${place}`, withGpu, 'runExample', code);

// With no test, Node calls no hook, and the browsers would keep it alive.
if (chosen > 0) after(close);
else await close();

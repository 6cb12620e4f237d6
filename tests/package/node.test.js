// Loading and failing in Node, with nothing installed but the tarball.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pack } from '../../scripts/shell.js';
import { serve } from '../support/server.js';
import { copyApp, output, scratchFolder } from './harness.js';

const app = copyApp(scratchFolder());
const dist = join(app, 'node_modules/wgsort/dist');
writeFileSync(join(app, 'package.json'), '{ "private": true, "type": "module" }');
await output(app, ['npm', 'install', '--ignore-scripts', pack(scratchFolder())]);

const BYTES = `fs.readFileSync('node_modules/wgsort/dist/wgsort.wasm')`;
const SLIM = `const wgsort = await import('wgsort/slim');`;
/** Each way to load without a request, as code that defines `wgsort`. */
const LOADS = {
  wgsort: `const wgsort = await import('wgsort');`,
  'wgsort/slim from bytes': `${SLIM} await wgsort.init(${BYTES});`,
  'wgsort/slim from a module': `${SLIM} await wgsort.init(WebAssembly.compile(${BYTES}));`,
};
const SORT = 'console.log(String(await wgsort.sort(Uint8Array.of(2, 1))));';

/** The command that runs these lines as a module of the app. */
function node(...lines) {
  writeFileSync(join(app, 'case.js'), [`import fs from 'node:fs';`, ...lines].join('\n'));
  return ['node', 'case.js'];
}

function assertDiesBriefly([program, ...args], message) {
  const { status, stderr } = spawnSync(program, args, { cwd: app, encoding: 'utf8' });
  assert.equal(status, 1);
  assert.ok(stderr.length < 2500, `Node printed ${stderr.length} characters`);
  assert.match(stderr, message);
}

for (const [title, load] of Object.entries(LOADS)) {
  test(`an uncaught error prints a few short lines: ${title}`, () => {
    for (const [mistake, message] of [
      ['await wgsort.sort(3)', /^TypeError: keys is 3/m],
      ['wgsort.topk(Uint8Array.of(1), -1)', /^RangeError: k /m],
      ['await wgsort.sort(Uint8Array.of(1), {}, 1)', /^TypeError: sort got an extra/m],
      [`await wgsort.createSorter({ backend: 'gpu' })`, /code: 'no-gpu'/],
      ['(await wgsort.createSorter()).explain(3)', /^TypeError: spec is 3/m],
    ]) {
      assertDiesBriefly(node(load, mistake), message);
    }
  });

  test(`loading leaves Node's HTTP client alone: ${title}`, async () => {
    const traps = `for (const name of ['fetch', 'Request', 'Response', 'Headers', 'FormData']) {
      Object.defineProperty(globalThis, name, { get() { throw new Error('read ' + name); } });
    }`;
    assert.equal(await output(app, node(traps, load, SORT)), '1,2');
  });

  const skip = process.platform !== 'linux';
  test(`under ulimit -v a call sorts or rejects: ${title}`, { skip }, async () => {
    const command = node('try {', load, SORT, '} catch (e) { console.log(e.name, e.code); }');
    const limited = ['sh', '-c', 'ulimit -v 4000000 && exec "$@"', 'sh', ...command];
    // Whether a module's memory fits depends on how much address space this Node reserves for it.
    assert.match(await output(app, limited), /^(1,2|SortError no-wasm)$/);
  });
}

test('an uncaught failure to load prints a few short lines', () => {
  assertDiesBriefly(node(SLIM, SORT), /code: 'no-wasm'/);
  assertDiesBriefly(node(SLIM, 'await wgsort.init(3)'), /^TypeError: source is 3/m);
  assertDiesBriefly(node(SLIM, 'await wgsort.init(Uint8Array.of(1))'), /\[cause\]: .*CompileError/);
});

test('no line that can throw is long', () => {
  for (const entry of ['index.js', 'slim.js']) {
    const lines = readFileSync(join(dist, entry), 'utf8').split('\n');
    const code = lines.filter((line) => !/^const \w+ = '[\w+/=]+';$/.test(line));
    const longest = Math.max(...code.map((line) => line.length));
    assert.ok(longest <= 300, `${entry} has a line of ${longest} characters`);
  }
});

test('wgsort/slim takes every kind of source', async (t) => {
  const server = await serve({ '/': dist });
  t.after(server.close);
  assert.equal(await output(app, ['node', 'scripts/slim-sources.js', server.url]), 'all sorted');
});

// Loading and failing in Node, with nothing installed but the tarball.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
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
  'wgsort/sync': `const wgsort = await import('wgsort/sync');`,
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
      if (title === 'wgsort/sync' && mistake.includes('createSorter')) continue;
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
  for (const entry of readdirSync(dist).filter((name) => /\.c?js$/.test(name))) {
    const lines = readFileSync(join(dist, entry), 'utf8').split('\n');
    const code = lines.filter((line) => !/^const \w+ = '[\w+/=]+';$/.test(line));
    const longest = Math.max(...code.map((line) => line.length));
    // The minifier aims for 300, but breaks a line only at some places.
    assert.ok(longest <= 500, `${entry} has a line of ${longest} characters`);
  }
});

test('wgsort/slim takes every kind of source', async (t) => {
  const server = await serve({ '/': dist });
  t.after(server.close);
  assert.equal(await output(app, ['node', 'scripts/slim-sources.js', server.url]), 'all sorted');
});

test('wgsort/sync, imported and required', async () => {
  assert.equal(await output(app, ['node', 'scripts/sync.js']), 'sorted at once, sorted at once');
});

const requiresModules = process.features.require_module;

test('require gives CommonJS where it cannot load ES modules', async () => {
  const flags = requiresModules ? ['--no-experimental-require-module'] : [];
  const files = await output(app, ['node', ...flags, 'scripts/require.cjs']);
  assert.equal(files, 'index.cjs slim.cjs sync.cjs');
});

// Or an app that does both would hold two copies, each with a SortError of its own.
test('require gives the same files as import where it can', {
  skip: !requiresModules,
}, async () => {
  assert.equal(await output(app, ['node', 'scripts/require.cjs']), 'index.js slim.js sync.js');
});

test('wgsort/package.json can be required', async () => {
  const command = ['node', '--print', `require('wgsort/package.json').name`];
  assert.equal(await output(app, command), 'wgsort');
});

test('wgsort/sync holds no GPU code, in its JavaScript or its WebAssembly', async () => {
  const wasm = join(app, 'sync.wasm');
  await output(app, ['node', 'scripts/sync-wasm.js', wasm]);
  const marks = ['@compute', 'requestAdapter', 'createComputePipeline', 'createBuffer', 'mapAsync'];
  const marksIn = (...files) => {
    const contents = Buffer.concat(files.map((file) => readFileSync(file)));
    return marks.filter((mark) => contents.includes(mark));
  };
  // The search must be able to find them.
  assert.deepEqual(marksIn(join(dist, 'slim.js'), join(dist, 'wgsort.wasm')), marks);
  assert.deepEqual(marksIn(join(dist, 'sync.js'), join(dist, 'sync.cjs'), wasm), []);
});

/** Code that defines `held()`: the megabytes of WebAssembly memory that survive a collection. */
const WATCH_MEMORY = `
  const memories = [];
  const watch = (instance) => (memories.push(new WeakRef(instance.exports.memory)), instance);
  const { Instance, instantiate } = WebAssembly;
  WebAssembly.Instance = new Proxy(Instance, { construct: (_, args) => watch(new Instance(...args)) });
  WebAssembly.instantiate = async (...args) => watch(await instantiate(...args));
  async function held() {
    for (let round = 0; round < 5; round++) await new Promise(setImmediate).then(() => gc());
    return memories.reduce((sum, it) => sum + (it.deref()?.buffer.byteLength ?? 0), 0) >> 20;
  }
  const { mock } = await import('node:test');
  mock.timers.enable({ apis: ['setTimeout', 'Date'] });
  const large = new Float64Array(1 << 21).map(Math.random);`;

const OWN = `const wgsort = await (await import('wgsort')).createSorter({ backend: 'cpu' });`;
const SMALLER_CALLS = `for (let second = 0; second < 6; second++) {
  await wgsort.sort(large.subarray(0, 100_000));
  mock.timers.tick(1000);
}`;

for (const [title, load, release] of [
  ['at trim()', OWN, 'wgsort.trim();'],
  ['at destroy()', OWN, 'wgsort.destroy();'],
  ['once idle', OWN, 'mock.timers.tick(5000);'],
  ['while smaller calls go on', OWN, SMALLER_CALLS],
  ['by wgsort/sync, once idle', LOADS['wgsort/sync'], 'mock.timers.tick(5000);'],
]) {
  test(`the memory of a large call is given back ${title}`, async () => {
    const report = 'console.log(await held());';
    const [program, file] = node(
      WATCH_MEMORY,
      load,
      'await wgsort.argsort(large);',
      report,
      release,
      report,
    );
    const printed = await output(app, [program, '--expose-gc', '--no-warnings', file]);
    const [during, after] = printed.trim().split('\n').map(Number);
    assert.ok(during > 32 && after <= 8, `${during} MiB, and then ${after}`);
  });
}

test('Node exits after a call was aborted during a turn', async () => {
  const command = node(
    LOADS.wgsort,
    'let time = 0; performance.now = () => (time += 10);',
    'const controller = new AbortController();',
    'globalThis.MessageChannel = class extends MessageChannel {',
    '  constructor() { super(); queueMicrotask(() => controller.abort(7)); }',
    '};',
    'await wgsort.sort(new Float64Array(1e6), { signal: controller.signal }).catch(console.log);',
    // It fires only if something else keeps the process alive.
    'setTimeout(() => process.exit(1), 10_000).unref();',
  );
  assert.equal((await output(app, command)).trim(), '7');
});

test('the arrays of a call on the CPU may add up to more than 2 GiB', async () => {
  const command = node(
    LOADS['wgsort/sync'],
    'const column = new Float64Array(9e7);',
    'column[0] = 1;',
    'console.log(String(wgsort.argsortBy([column, column, column], { rows: Uint32Array.of(0, 1) })));',
  );
  assert.equal((await output(app, command)).trim(), '1,0');
});

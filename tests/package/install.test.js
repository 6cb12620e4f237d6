// Installs the real tarball into an app outside the checkout, and sorts in each environment.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { tableFromIPC, tableFromJSON, tableToIPC } from 'apache-arrow';
import { pack, ROOT } from '../../scripts/shell.js';
import { runtime, softwareVulkanEnvironment } from '../../scripts/toolchain.js';
import { duckdbOrders } from '../columns/duckdb.js';
import { launchChromium, openPage } from '../support/chromium.js';
import { serve } from '../support/server.js';
import { copyApp, output, scratchFolder, start, startServer } from './harness.js';

const ON_GPU = 'sorted on the GPU';
const ON_CPU = 'sorted on the CPU';
const BY_IMPORT_AND_REQUIRE = 'sorted at once, sorted at once';
/** Each sorts with `wgsort` and `wgsort/sync`. The first imports them, and the second requires them. */
const SOURCES = ['main.js', 'required.js'];

const [deno, firefox] = [await runtime('deno'), await runtime('firefox')];
const vulkan = await softwareVulkanEnvironment();
const app = copyApp(scratchFolder());
const tarball = pack(scratchFolder());
await output(app, ['npm', 'install', '--include=dev', '--ignore-scripts', tarball]);

const browser = await launchChromium();
after(() => browser.close());

const tool = (name) => join(app, 'node_modules/.bin', name);

async function serveFolder(context, folder, headers) {
  const server = await serve({ '/': folder }, headers);
  context.after(server.close);
  return server.url;
}

async function visit(context, url) {
  const { page, errors } = await openPage(browser, url);
  context.after(() => page.close());
  const outcome = await page.locator('output').textContent({ timeout: 60_000 }).catch(String);
  return { page, outcome, errors };
}

async function assertSortsAt(context, url) {
  const { page, ...seen } = await visit(context, url);
  assert.deepEqual(seen, { outcome: ON_GPU, errors: [] });
  return page;
}

test('the tarball holds the built package and its manual, and has no dependencies', async () => {
  const files = (await output(app, ['tar', '-tzf', tarball])).split('\n');
  const isInFolder = /^package\/(dist\/|docs\/|examples\/.*\.(ts|css|html|wgsl)$|bench\/\w+\.md$)/;
  const others = files.filter((file) => !isInFolder.test(file)).sort();
  const expected = ['CHANGELOG.md', 'LICENSE-APACHE', 'LICENSE-MIT', 'README.md', 'package.json'];
  assert.deepEqual(
    others,
    expected.map((name) => `package/${name}`),
  );
  const manifest = JSON.parse(readFileSync(join(app, 'node_modules/wgsort/package.json')));
  assert.equal(manifest.dependencies, undefined);
});

test("the installed manual's links lead to files", () => {
  const folder = join(app, 'node_modules/wgsort');
  const pages = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.md'));
  const links = pages.flatMap((page) => {
    const targets = readFileSync(join(folder, page), 'utf8').match(/(?<=\]\()[\w./-]+(?=[#)])/g);
    return (targets ?? []).map((target) => join(dirname(page), target));
  });
  assert.ok(links.includes('docs/tables.md') && links.includes('bench/results.md'));
  assert.deepEqual(
    links.filter((link) => !existsSync(join(folder, link))),
    [],
  );
});

test('a plain module script', async (t) => {
  await assertSortsAt(t, `${await serveFolder(t, app)}/plain.html`);
});

test('a module worker', async (t) => {
  await assertSortsAt(t, `${await serveFolder(t, app)}/worker.html`);
});

test('wgsort/slim from a URL', async (t) => {
  await assertSortsAt(t, `${await serveFolder(t, app)}/slim.html`);
});

test('Vite, in development', async (t) => {
  await assertSortsAt(t, await startServer(t, app, [tool('vite'), '--host', '127.0.0.1']));
});

test('Vite, built', async (t) => {
  await output(app, [tool('vite'), 'build']);
  const url = await serveFolder(t, join(app, 'dist'));
  await assertSortsAt(t, url);
  await assertSortsAt(t, `${url}/required.html`);
});

function bundleWithEsbuild(source) {
  return output(app, [tool('esbuild'), source, '--bundle', '--minify', '--outfile=bundle/main.js']);
}

for (const source of SOURCES) {
  test(`webpack 5: ${source}`, async (t) => {
    const build = ['--mode', 'production', '--output-path', 'bundle', '--output-clean'];
    assert.doesNotMatch(
      await output(app, [tool('webpack'), `./${source}`, ...build]),
      /WARNING in \.\/node_modules/,
    );
    await assertSortsAt(t, `${await serveFolder(t, app)}/bundled.html`);
  });

  test(`esbuild: ${source}`, async (t) => {
    await bundleWithEsbuild(source);
    await assertSortsAt(t, `${await serveFolder(t, app)}/bundled.html`);
  });

  // One source starts with an async call and the other with a sync one, so each entry is refused.
  test(`a Content-Security-Policy needs only 'wasm-unsafe-eval': ${source}`, async (t) => {
    await bundleWithEsbuild(source);
    const pageUnder = async (scripts) => {
      const policy = {
        'Content-Security-Policy': `default-src 'none'; img-src 'self'; script-src ${scripts}`,
      };
      return `${await serveFolder(t, app, policy)}/bundled.html`;
    };
    const { outcome } = await visit(t, await pageUnder("'self'"));
    assert.match(outcome, /^SortError no-wasm: .*'wasm-unsafe-eval'/s);
    await assertSortsAt(t, await pageUnder("'self' 'wasm-unsafe-eval'"));
  });
}

test('Next.js, on the server and in the client', async (t) => {
  await output(app, [tool('next'), 'build', 'next']);
  const url = await startServer(t, app, [
    tool('next'),
    'start',
    'next',
    '-H',
    '127.0.0.1',
    '-p',
    '0',
  ]);
  const page = await assertSortsAt(t, url);
  assert.equal(await page.locator('#server').textContent(), ON_CPU);
  assert.equal(await page.locator('#sync').textContent(), BY_IMPORT_AND_REQUIRE);
});

test('Node without a GPU', async () => {
  assert.equal(await output(app, ['node', 'scripts/plain.js']), ON_CPU);
});

test('flights from objects and from Arrow, in one call each, as DuckDB orders them', async () => {
  const [json, file] = ['flights-20k.json', 'flights-200k.arrow'].map((name) =>
    join(ROOT, 'node_modules/vega-datasets/data', name),
  );
  const digestOf = (table, order) => {
    const [rows] = duckdbOrders(tableToIPC(table, 'stream'), order);
    return createHash('sha256').update(rows.join()).digest('hex');
  };
  const objects = digestOf(tableFromJSON(JSON.parse(readFileSync(json))), 'origin, delay DESC');
  const vectors = digestOf(tableFromIPC(readFileSync(file)), 'distance, delay DESC');
  const printed = await output(app, ['node', 'scripts/flights.js', json, file]);
  assert.deepEqual(JSON.parse(printed), { objects, arrow: vectors, flechette: vectors });
});

test("Node's Buffer", async () => {
  assert.equal(await output(app, ['node', 'scripts/buffer.js']), 'gorstw zz wtsrog aa');
});

test('wgsort/slim from bytes and from a module', async () => {
  for (const source of ['bytes', 'module']) {
    assert.equal(await output(app, ['node', 'scripts/slim.js', source]), ON_CPU);
  }
});

test('Node with the webgpu package, which then exits by itself', async () => {
  assert.equal(
    await output(app, ['node', 'scripts/dawn.js'], { env: vulkan, timeout: 90_000 }),
    ON_GPU,
  );
});

test('Node survives destroying a sorter in the middle of its calls', async () => {
  const command = ['node', '--expose-gc', 'scripts/dawn-destroy.js'];
  assert.equal(
    await output(app, command, { env: vulkan, timeout: 90_000 }),
    'destroyed destroyed destroyed',
  );
});

test('Deno', async () => {
  const command = [deno, 'run', '--unstable-webgpu', 'scripts/plain.js'];
  assert.equal(await output(app, command, { env: vulkan, timeout: 90_000 }), ON_GPU);
});

test('wgsort/sync in Deno', async () => {
  const command = [deno, 'run', '--allow-read=.', 'scripts/sync.js'];
  assert.equal(await output(app, command, { timeout: 90_000 }), BY_IMPORT_AND_REQUIRE);
});

for (const webgpu of [true, false]) {
  test(`Firefox with WebGPU ${webgpu ? 'on' : 'off'}`, { timeout: 120_000 }, async (t) => {
    // Playwright drives only its own build of Firefox, so the page posts its outcome instead.
    const listener = createServer().listen(0, '127.0.0.1');
    await once(listener, 'listening');
    t.after(() => listener.close());
    const url = `${await serveFolder(t, app)}/plain.html?report=http://127.0.0.1:${listener.address().port}`;

    const profile = join(app, `firefox-${webgpu}`);
    const preferences = {
      'dom.webgpu.enabled': webgpu,
      'gfx.webgpu.ignore-blocklist': true,
      // Sends Firefox's own background requests to the listener, which leaves them unanswered.
      'network.proxy.type': 1,
      'network.proxy.ssl': '127.0.0.1',
      'network.proxy.ssl_port': listener.address().port,
      'network.captive-portal-service.enabled': false,
      'network.connectivity-service.enabled': false,
    };
    const lines = Object.entries(preferences).map(
      ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
    );
    mkdirSync(profile);
    writeFileSync(join(profile, 'user.js'), lines.join(''));

    start(t, app, [firefox, '--headless', '--no-remote', '--profile', profile, url], {
      ...vulkan,
      HOME: profile,
    });
    const [request, response] = await once(listener, 'request');
    const outcome = await text(request);
    response.end();
    assert.equal(outcome, webgpu ? ON_GPU : ON_CPU);
  });
}

test('publint', () => output(app, [tool('publint'), 'run', tarball, '--strict']));

test('are the types wrong', () =>
  output(app, [
    tool('attw'),
    tarball,
    '--exclude-entrypoints',
    'wgsort.wasm',
    '--no-definitely-typed',
  ]));

for (const [title, tsc, file, lib, types] of [
  ['with no DOM and no WebGPU types', tool('tsc'), 'calls', 'es2020', ''],
  ['with the DOM and no WebGPU types', tool('tsc'), 'calls', 'esnext,dom', ''],
  ['with @webgpu/types', tool('tsc'), 'jobs', 'esnext,dom', '@webgpu/types'],
  [
    "with the newest TypeScript's own WebGPU types",
    join(ROOT, 'node_modules/.bin/tsc'),
    'jobs',
    'esnext,dom',
    '',
  ],
]) {
  test(`the types compile ${title}`, async () => {
    const list = (names) => names.split(',').filter(Boolean);
    const compilerOptions = {
      ...{ target: 'es2022', module: 'nodenext', lib: list(lib), types: list(types) },
      ...{ strict: true, exactOptionalPropertyTypes: true, skipLibCheck: false, noEmit: true },
    };
    const files = ['calls.ts', 'columns.ts', 'groups.ts', 'objects.ts', `${file}.ts`];
    writeFileSync(join(app, 'types/tsconfig.json'), JSON.stringify({ compilerOptions, files }));
    await output(app, [tsc, '-p', 'types']);
  });
}

test("results have the element types of Arrow's vectors", async () => {
  const compilerOptions = {
    ...{ target: 'es2022', module: 'nodenext', lib: ['esnext', 'dom'], types: [] },
    // The libraries' own declarations are not under test.
    ...{ strict: true, skipLibCheck: true, noEmit: true },
  };
  const project = JSON.stringify({ compilerOptions, files: ['arrow.ts'] });
  writeFileSync(join(app, 'types/tsconfig.json'), project);
  await output(app, [tool('tsc'), '-p', 'types']);
});

for (const [moduleResolution, module, file] of [
  ['node10', 'commonjs', 'entries.ts'],
  ['node16', 'node16', 'entries.cts'],
  ['node16', 'node16', 'entries.mts'],
  ['bundler', 'esnext', 'entries.ts'],
]) {
  test(`every entry has its types under ${moduleResolution}, from ${file}`, async () => {
    const compilerOptions = {
      ...{ target: 'es2022', module, moduleResolution, lib: ['es2022', 'dom'], types: [] },
      ...{ resolveJsonModule: true, strict: true, skipDefaultLibCheck: true, noEmit: true },
    };
    if (file !== 'entries.ts')
      copyFileSync(join(app, 'types/entries.ts'), join(app, 'types', file));
    const project = JSON.stringify({ compilerOptions, files: [file] });
    writeFileSync(join(app, 'types/tsconfig.json'), project);
    // The app's TypeScript 5, as later ones have dropped node10.
    await output(app, [tool('tsc'), '-p', 'types']);
  });
}

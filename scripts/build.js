// Builds the npm package into dist/. With --dev it skips optimisation, which is much quicker.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import zopfli from '@gfx/zopfli';
import esbuild from 'esbuild';
import lockfile from 'proper-lockfile';
import { minify } from 'terser';
import { compileModule } from './module.js';
import { ROOT, run, say } from './shell.js';

const WASM_SOURCES = [
  'Cargo.toml',
  'Cargo.lock',
  '.cargo',
  'build.rs',
  'src',
  'core',
  'wasm',
  'shaders',
  'scripts/build.js',
  'scripts/module.js',
];
const JS_SOURCES = [
  'js',
  'package-lock.json',
  'tsconfig.json',
  'scripts/tsconfig.declarations.json',
];
/** The two modules: where each is built, and with which feature of the crate. */
const MAIN = { folder: 'pkg', feature: 'js' };
const SYNC = { folder: 'pkg/sync', feature: 'js-sync' };
const WASM = 'wgsort_bg.wasm';
const MODULE_FILES = [MAIN, SYNC].flatMap(({ folder }) => [
  join(folder, WASM),
  join(folder, 'bind.js'),
]);
const STAGING = 'pkg/staging';
const CREDIT = '/*! Includes parts of fflate: see LICENSE-fflate beside this file. */\n';

const { dev } = parseArgs({ options: { dev: { type: 'boolean', default: false } } }).values;

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesUnder(path) {
  if (!fs.existsSync(path)) return [];
  if (fs.statSync(path).isFile()) return [path];
  return fs
    .readdirSync(path)
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}

/** @param {string[]} paths */
function digest(paths) {
  const hash = createHash('sha256').update(String(dev));
  for (const file of paths.flatMap(filesUnder)) hash.update(file).update(fs.readFileSync(file));
  return hash.digest('hex');
}

/**
 * Runs `make` unless its sources and products are as its last run left them.
 * @param {() => Promise<void>} make
 * @param {string[]} sources
 * @param {string[]} products
 */
async function step(make, sources, products) {
  const stamp = `pkg/${make.name}.stamp`;
  // Taken first, so that an edit made during the build is not recorded as built.
  const before = digest(sources);
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === before + digest(products)) return;
  await make();
  fs.writeFileSync(stamp, before + digest(products));
}

/**
 * wasm-bindgen's glue serves one instance. bind.js has it in a function, to call for each, whose
 * parameters stand in for the globals that some hosts lack or fake.
 * @param {typeof MAIN} module
 */
async function wrapGlue({ folder }) {
  const glue = fs.readFileSync(join(folder, 'wgsort.js'), 'utf8');
  const { code } = await esbuild.transform(glue, { format: 'iife', globalName: 'bindings' });
  fs.writeFileSync(
    join(folder, 'bind.js'),
    `export default ({ TextDecoder, TextEncoder }, queueMicrotask) => {\n${code}return bindings;\n};\n`,
  );
  fs.writeFileSync(
    join(folder, 'bind.d.ts'),
    "export default function bind(text: object, queueMicrotask?: (task: () => void) => void): typeof import('./wgsort.js');\n",
  );
}

async function compile() {
  for (const module of [MAIN, SYNC]) {
    await compileModule(module, dev);
    await wrapGlue(module);
  }
}

/**
 * What goes above an entry's code. The module has a line to itself, on which nothing throws,
 * because breaking it into short lines would add kilobytes.
 * @param {typeof MAIN} module
 */
async function preamble({ folder }) {
  const wasm = fs.readFileSync(join(folder, WASM));
  // Gzipped first, because a server's compression does much worse on the base64 of plain bytes.
  const gzipped = await zopfli.gzipAsync(wasm, {
    numiterations: dev ? 1 : 10,
    blocksplittingmax: 0,
  });
  return [
    `const GZIPPED_WASM_BASE64 = '${Buffer.from(gzipped).toString('base64')}';`,
    `const WASM_BYTES = ${wasm.length};`,
  ].join('\n');
}

/**
 * Writes an entry as an ES module and, for loaders such as Jest's, as CommonJS.
 * @param {string} entry
 * @param {string} [banner]
 */
async function bundleEntry(entry, banner = '') {
  for (const format of /** @type {const} */ (['esm', 'cjs'])) {
    const { outputFiles = [] } = await esbuild.build({
      write: false,
      absWorkingDir: ROOT,
      entryPoints: [entry],
      outdir: STAGING,
      outExtension: format === 'cjs' ? { '.js': '.cjs' } : {},
      bundle: true,
      // Browsers never load it.
      external: entry === 'js/index.ts' && format === 'esm' ? ['./codecs.js'] : [],
      minify: true,
      format,
      target: 'es2022',
      // wasm-bindgen's loader looks at these whatever it is given. Node then loads its HTTP client,
      // whose own WebAssembly ends the process if memory is short. js/slim.ts does the fetching.
      define: { Request: 'undefined', Response: 'undefined' },
    });
    for (const { path, text } of outputFiles) {
      // Terser's choice of names compresses a kilobyte better. It keeps lines short, because Node prints
      // the whole line that an uncaught error came from.
      const { code } = await minify(text, {
        ecma: 2020,
        module: format === 'esm',
        toplevel: true,
        // The hot loops must keep the functions that they have to themselves, and tools know
        // CommonJS by a `module.exports` that starts a statement.
        compress: { inline: false, reduce_funcs: false, sequences: false },
        format: { max_line_len: 300 },
      });
      fs.writeFileSync(path, [banner, code, CREDIT].join('\n').trimStart());
    }
  }
}

async function bundle() {
  fs.rmSync(STAGING, { recursive: true, force: true });
  await run([
    'node_modules/.bin/tsc',
    '-p',
    'scripts/tsconfig.declarations.json',
    '--outDir',
    STAGING,
  ]);
  // No public type comes from these.
  for (const folder of ['columns', 'operations'])
    fs.rmSync(join(STAGING, folder), { recursive: true });
  for (const name of fs.readdirSync(STAGING)) {
    const types = fs.readFileSync(join(STAGING, name), 'utf8').replaceAll(".js'", ".cjs'");
    fs.writeFileSync(join(STAGING, name.replace(/ts$/, 'cts')), types);
  }
  await bundleEntry('js/index.ts', await preamble(MAIN));
  await bundleEntry('js/sync.ts', await preamble(SYNC));
  await bundleEntry('js/slim.ts');
  await bundleEntry('js/codecs.ts');
  fs.copyFileSync(join(MAIN.folder, WASM), join(STAGING, 'wgsort.wasm'));
  fs.copyFileSync('node_modules/fflate/LICENSE', join(STAGING, 'LICENSE-fflate'));

  // File by file, so that a running server never finds dist/ missing or half written.
  const fresh = fs.readdirSync(STAGING);
  fs.mkdirSync('dist', { recursive: true });
  for (const name of fresh) fs.renameSync(join(STAGING, name), join('dist', name));
  for (const name of fs.readdirSync('dist')) {
    if (!fresh.includes(name)) fs.rmSync(join('dist', name), { recursive: true });
  }
}

process.chdir(ROOT);
fs.mkdirSync('pkg', { recursive: true });
if (await lockfile.check('pkg', { lockfilePath: 'pkg/lock' })) say('waiting for another build');
// The lock is released when this process ends, and goes stale if it is killed.
await lockfile.lock('pkg', {
  lockfilePath: 'pkg/lock',
  stale: 60_000,
  retries: { retries: 3600, factor: 1, minTimeout: 1000 },
});
await step(compile, WASM_SOURCES, MODULE_FILES);
await step(bundle, [...JS_SOURCES, 'scripts/build.js', ...MODULE_FILES], ['dist']);
say(`dist/ is up to date${dev ? ' (not optimised)' : ''}`);

// Builds the npm package into dist/. With --dev it skips optimisation, which is much quicker.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import zopfli from '@gfx/zopfli';
import esbuild from 'esbuild';
import lockfile from 'proper-lockfile';
import { ROOT, run, say } from './shell.js';
import { wasmEnvironment } from './toolchain.js';

const WASM_SOURCES = [
  'Cargo.toml',
  'Cargo.lock',
  '.cargo',
  'build.rs',
  'src',
  'shaders',
  'scripts/build.js',
];
const JS_SOURCES = [
  'js',
  'package-lock.json',
  'tsconfig.json',
  'scripts/tsconfig.declarations.json',
];
const WASM = 'pkg/wgsort_bg.wasm';
const STAGING = 'pkg/staging';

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

async function compile() {
  const env = await wasmEnvironment();
  const wasmPack = ['wasm-pack', 'build', '--mode', 'no-install', '--no-pack', '--no-opt'];
  const output = ['--target', 'web', '--out-name', 'wgsort'];
  const cargo = ['--', '--features', 'js'];
  if (dev) return run([...wasmPack, '--dev', ...output, ...cargo], { env });

  // Panic messages name source files, and would otherwise publish the builder's home folder.
  const flags = JSON.stringify([`--remap-path-prefix=${homedir()}=~`]);
  const anonymous = ['--config', `target.wasm32-unknown-unknown.rustflags=${flags}`];
  // Level 3 adds 4 KB to the download, and no speed.
  const smaller = ['--config', 'profile.release.opt-level=2'];
  await run([...wasmPack, '--release', ...output, ...cargo, ...anonymous, ...smaller], { env });
  // Similar functions compress better if they are not inlined, and sit together.
  const alike = ['--one-caller-inline-max-function-size=40', '--reorder-functions-by-name'];
  await run(['wasm-opt', '-O3', ...alike, '--strip-debug', '--strip-producers', WASM, '-o', WASM], {
    env,
  });
}

/**
 * What goes above the main entry's code. The module has a line to itself, on which nothing throws,
 * because breaking it into short lines would add kilobytes.
 */
async function preamble() {
  const wasm = fs.readFileSync(WASM);
  // Gzipped first, because a server's compression does much worse on the base64 of plain bytes.
  const gzipped = await zopfli.gzipAsync(wasm, { numiterations: dev ? 1 : 10 });
  return [
    `const GZIPPED_WASM_BASE64 = '${Buffer.from(gzipped).toString('base64')}';`,
    `const WASM_BYTES = ${wasm.length};`,
  ].join('\n');
}

/**
 * @param {string} entry
 * @param {string} [banner]
 */
function bundleEntry(entry, banner = '') {
  return esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    outdir: STAGING,
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    banner: { js: banner },
    // Node prints the whole line that an uncaught error came from.
    lineLimit: 80,
    // wasm-bindgen's loader looks at these whatever it is given. Node then loads its HTTP client,
    // whose own WebAssembly ends the process if memory is short. js/slim.ts does the fetching.
    define: { Request: 'undefined', Response: 'undefined' },
  });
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
  await bundleEntry('js/index.ts', await preamble());
  await bundleEntry('js/slim.ts');
  fs.copyFileSync(WASM, join(STAGING, 'wgsort.wasm'));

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
await step(compile, WASM_SOURCES, [WASM, 'pkg/wgsort.js']);
await step(bundle, [...JS_SOURCES, 'scripts/build.js', WASM, 'pkg/wgsort.js'], ['dist']);
say(`dist/ is up to date${dev ? ' (not optimised)' : ''}`);

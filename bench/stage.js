// Gathers the benchmark and the built package in bench/dist/, which then runs anywhere with
// `node bench/dist/main.js`: no npm, no Rust and no network. CCCL_INCLUDE may name a folder of
// CCCL's headers to take along, for a newer CUB than the CUDA toolkit has.

import fs from 'node:fs';
import { resolve } from 'node:path';
import esbuild from 'esbuild';
import { attempt, findOnPath, ROOT, say, stop } from '../scripts/shell.js';

const STAGED = 'bench/dist';
const ENTRIES = ['index.js', 'sync.js'];
const LAMPSHADE = 'target/lampshade';

/**
 * @param {string} from
 * @param {string} to
 */
function copy(from, to) {
  fs.cpSync(from, `${STAGED}/${to}`, { recursive: true });
}

const cccl = process.env.CCCL_INCLUDE && resolve(process.env.CCCL_INCLUDE);
if (cccl && !fs.existsSync(`${cccl}/cub/version.cuh`)) {
  stop(
    `CCCL_INCLUDE must name the folder that holds cub/, cuda/ and thrust/, and ${cccl} does not`,
  );
}

process.chdir(ROOT);
if (!ENTRIES.every((entry) => fs.existsSync(`dist/${entry}`))) {
  stop('there is no package to measure: run npm run build');
}
for (const part of ['page', 'wgsort', 'node_modules', 'peers/cccl']) {
  fs.rmSync(`${STAGED}/${part}`, { recursive: true, force: true });
}

/** @type {esbuild.BuildOptions} */
const shared = { absWorkingDir: ROOT, bundle: true, format: 'esm', target: 'es2023' };
await esbuild.build({
  ...shared,
  entryPoints: ['bench/host/main.ts'],
  outdir: STAGED,
  platform: 'node',
  packages: 'external',
});
await esbuild.build({
  ...shared,
  entryPoints: ['bench/page/main.ts', 'bench/page/heater.worker.ts'],
  outdir: `${STAGED}/page`,
  splitting: true,
  loader: { '.wgsl': 'text' },
  external: ['node:*'],
});

fs.writeFileSync(`${STAGED}/package.json`, '{ "type": "module" }\n');
copy('bench/page/index.html', 'page/index.html');
for (const entry of ENTRIES) copy(`dist/${entry}`, `wgsort/${entry}`);
copy('node_modules/playwright-core', 'node_modules/playwright-core');
for (const peer of ['cub.cu', 'keys.cuh', 'torch_peer.py'])
  copy(`bench/peers/${peer}`, `peers/${peer}`);
if (cccl) copy(fs.realpathSync(cccl), 'peers/cccl');

if (findOnPath('cargo')) {
  const manifest = ['--manifest-path', 'bench/peers/lampshade/Cargo.toml'];
  const build = ['cargo', 'build', '--release', '--locked', '--target-dir', LAMPSHADE];
  if (!(await attempt([...build, ...manifest]))) say('lampshade did not build');
}
const lampshade = `${LAMPSHADE}/release/lampshade-peer`;
if (fs.existsSync(lampshade)) copy(lampshade, 'peers/lampshade-peer');

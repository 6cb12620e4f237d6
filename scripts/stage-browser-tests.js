// Gathers the browser tests, the packed package and all that they need into browser-tests/, under
// the given folder or target/. It runs anywhere with only Node and Chromium:
//
//   node browser-tests/tests/browser/browser.test.js

import fs from 'node:fs';
import { join, resolve } from 'node:path';
import esbuild from 'esbuild';
import { pack, ROOT, run, say } from './shell.js';

const STAGE = resolve(process.argv[2] ?? join(ROOT, 'target'), 'browser-tests');
const COPIED = [
  'README.md',
  'docs',
  'scripts/shell.js',
  'tests/browser',
  'tests/support',
  'node_modules/playwright-core',
];
const DATA = ['flights-200k.arrow', 'flights-20k.json'];

process.chdir(ROOT);
fs.rmSync(STAGE, { recursive: true, force: true });
for (const path of COPIED.filter(fs.existsSync)) {
  fs.cpSync(path, join(STAGE, path), { recursive: true });
}
for (const name of DATA) {
  fs.cpSync(join('node_modules/vega-datasets/data', name), join(STAGE, 'data', name));
}
await run(['node', 'tests/browser/duckdb-orders.js', join(STAGE, 'data')]);
fs.writeFileSync(join(STAGE, 'package.json'), '{ "private": true, "type": "module" }\n');

const installed = join(STAGE, 'node_modules/wgsort');
fs.mkdirSync(installed);
await run(['tar', '-xzf', pack(STAGE), '-C', installed, '--strip-components=1']);

await esbuild.build({
  absWorkingDir: ROOT,
  entryPoints: { 'apache-arrow': 'apache-arrow', flechette: '@uwdata/flechette' },
  outdir: join(STAGE, 'node_modules'),
  bundle: true,
  format: 'esm',
});
say(`the browser tests are in ${STAGE}`);

// Installs the npm development dependencies if any is missing, so that a fresh clone needs no set-up.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run } from './shell.js';

/** @param {string} path */
function readJson(path) {
  const file = join(ROOT, path);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
}

const locked = readJson('package-lock.json').packages;
const installed = Object.keys(readJson('package.json').devDependencies)
  .map((name) => `node_modules/${name}`)
  .every((folder) => readJson(`${folder}/package.json`)?.version === locked[folder]?.version);

// Without --ignore-scripts this would run `prepare`, and the build follows anyway.
if (!installed) await run(['npm', 'install', '--include=dev', '--ignore-scripts']);

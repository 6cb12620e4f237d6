// Jest has a module loader and globals of its own, so passing in Node says little about it.

import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pack } from '../../scripts/shell.js';
import { output, scratchFolder } from './harness.js';

const CASES_IN_A_FILE = 6;

const project = scratchFolder();
cpSync(new URL('jest', import.meta.url), project, { recursive: true });
const tarball = pack(scratchFolder());
await output(project, ['npm', 'install', '--include=dev', '--ignore-scripts', tarball]);

for (const environment of ['node', 'jsdom']) {
  for (const [title, flags, files, setup = []] of [
    ['as it comes', [], ['require.test.js']],
    ['with ES modules on', ['--experimental-vm-modules'], ['require.test.js', 'import.test.mjs']],
    ['with fake timers', [], ['require.test.js'], ['--setupFilesAfterEnv=./fake-timers.js']],
  ]) {
    test(`Jest under ${environment}, ${title}, sorts and exits by itself`, async () => {
      const jest = ['node', ...flags, 'node_modules/jest/bin/jest.js', `--env=${environment}`];
      // This also keeps the tests out of workers, which Jest would end by force.
      const reporting = ['--detectOpenHandles', '--json'];
      const cache = `--cacheDirectory=${join(project, 'cache')}`;
      const command = [...jest, ...setup, ...reporting, cache, ...files];
      const report = JSON.parse(await output(project, command, { timeout: 120_000 }));
      assert.equal(report.numPassedTests, CASES_IN_A_FILE * files.length);
      assert.deepEqual(report.openHandles, []);
    });
  }
}

// Vitest fakes the timers of the very realm that the package runs in, which Jest does not.

import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pack } from '../../scripts/shell.js';
import { output, scratchFolder } from './harness.js';

const CASES = 6;

const project = scratchFolder();
cpSync(new URL('vitest', import.meta.url), project, { recursive: true });
cpSync(new URL('jest/cases.js', import.meta.url), join(project, 'cases.js'));
const tarball = pack(scratchFolder());
await output(project, ['npm', 'install', '--include=dev', '--ignore-scripts', tarball]);

for (const [title, TO_FAKE] of [
  ['its usual fake timers', ''],
  ['queueMicrotask faked too', 'setTimeout clearTimeout setImmediate Date queueMicrotask'],
]) {
  test(`Vitest sorts with ${title}`, async () => {
    const command = ['node_modules/.bin/vitest', 'run', '--globals', '--reporter=json'];
    const report = JSON.parse(await output(project, command, { env: { TO_FAKE } }));
    assert.equal(report.numPassedTests, CASES);
  });
}

// The two routes that build from source. The git one takes only what is committed.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { ROOT } from '../../scripts/shell.js';
import { copyApp, output, scratchFolder } from './harness.js';

const BUILD = { timeout: 1_200_000 };

test('npm install from a git URL', async (t) => {
  const app = copyApp(scratchFolder(t));
  writeFileSync(join(app, 'package.json'), '{ "private": true, "type": "module" }');
  await output(app, ['npm', 'install', `git+${pathToFileURL(ROOT)}`], BUILD);
  assert.equal(await output(app, ['node', 'scripts/plain.js']), 'sorted on the CPU');
});

test('cargo package builds the crate from its own files', () =>
  output(ROOT, ['cargo', 'package', '--allow-dirty'], BUILD));

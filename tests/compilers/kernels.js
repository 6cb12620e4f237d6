// Which WGSL files the suites compile.

import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ROOT, run } from '../../scripts/shell.js';

async function exportKernels() {
  const folder = join(ROOT, 'target', 'kernels');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await run(['cargo', 'test', '--lib', 'export_kernels', '--', '--ignored'], {
    env: { WGSORT_KERNELS: folder },
  });
  return folder;
}

/**
 * The paths of the crate's kernels, or of those that WGSORT_KERNELS names.
 * @param {string} [shortlist] a file beside the kernels that, if it is there, names those to take
 */
export async function kernels(shortlist) {
  const source = resolve(process.env.WGSORT_KERNELS || (await exportKernels()));
  if (source.endsWith('.wgsl')) return [source];
  const listed =
    shortlist && existsSync(join(source, shortlist))
      ? readFileSync(join(source, shortlist), 'utf8').split(/\s+/)
      : readdirSync(source);
  const names = listed.filter((name) => name.endsWith('.wgsl'));
  assert.ok(names.length > 0, `there are no kernels in ${source}`);
  const only = new RegExp(process.env.WGSORT_ONLY ?? '');
  return names.filter((name) => only.test(name)).map((name) => join(source, name));
}

/**
 * The path of a kernel that naga accepts and a later compiler must reject.
 * @param {string} name
 */
export function fixture(name) {
  return join(ROOT, 'tests', 'compilers', 'fixtures', `${name}.wgsl`);
}

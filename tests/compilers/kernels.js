// Which WGSL files the suites compile.

import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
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

const source = resolve(process.env.WGSORT_KERNELS || (await exportKernels()));

/**
 * The kernels that a file beside them names, if there is one.
 * @param {string} list
 */
export function listed(list) {
  const text = existsSync(join(source, list)) ? readFileSync(join(source, list), 'utf8') : '';
  return text.split(/\s+/).flatMap((name) => (name ? [join(source, name)] : []));
}

/**
 * The paths of the crate's kernels, or of those that WGSORT_KERNELS names.
 * @param {string} list a file beside the kernels that, if it is there, names those to take
 */
export function kernels(list) {
  if (source.endsWith('.wgsl')) return [source];
  const all = readdirSync(source).filter((name) => name.endsWith('.wgsl'));
  const paths = existsSync(join(source, list)) ? listed(list) : all.map((it) => join(source, it));
  assert.ok(paths.length > 0, `there are no kernels in ${source}`);
  const only = new RegExp(process.env.WGSORT_ONLY ?? '');
  return paths.filter((path) => only.test(basename(path)));
}

/**
 * The path of a kernel that naga accepts and a later compiler must reject.
 * @param {string} name
 */
export function fixture(name) {
  return join(ROOT, 'tests', 'compilers', 'fixtures', `${name}.wgsl`);
}

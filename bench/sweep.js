// Runs the wide sweep in Node, on the package in dist/. Node 20 cannot read TypeScript, so this
// bundles it first.

import { fileURLToPath } from 'node:url';
import esbuild from 'esbuild';

const bundle = import.meta.resolve('./dist/sweep.js');
await esbuild.build({
  entryPoints: [fileURLToPath(import.meta.resolve('./sweep/node.ts'))],
  outfile: fileURLToPath(bundle),
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
});
await import(bundle);

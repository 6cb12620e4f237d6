import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** Imports all that some modules of the demo export. Node 20 runs no TypeScript by itself. */
export async function load(...paths) {
  const { outputFiles } = await build({
    stdin: {
      contents: paths.map((path) => `export * from './${path}';`).join(''),
      resolveDir: fileURLToPath(new URL('../../www/src/views', import.meta.url)),
    },
    bundle: true,
    format: 'esm',
    write: false,
  });
  const source = Buffer.from(outputFiles[0].contents).toString('base64');
  return import(`data:text/javascript;base64,${source}`);
}

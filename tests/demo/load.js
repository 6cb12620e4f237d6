import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** Packages stay outside the bundle, so that a test and the code that it loads share them. */
const sharePackages = {
  name: 'share packages',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^[\w@]/ }, ({ path }) => ({
      path: import.meta.resolve(path),
      external: true,
    })),
};

/** Imports all that some modules export. Node 20 runs no TypeScript by itself. */
async function loadFrom(folder, paths, plugins) {
  const { outputFiles } = await build({
    stdin: {
      contents: paths.map((path) => `export * from './${path}';`).join(''),
      resolveDir: fileURLToPath(new URL(folder, import.meta.url)),
    },
    bundle: true,
    format: 'esm',
    write: false,
    plugins,
  });
  const source = Buffer.from(outputFiles[0].contents).toString('base64');
  return import(`data:text/javascript;base64,${source}`);
}

export const load = (...paths) => loadFrom('../../www/src/views', paths, []);

export const loadExample = (path) => loadFrom('../../examples', [path], [sharePackages]);

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Plugin } from 'vite';

/**
 * Redirects a folder's address to the same with its last slash, as static hosts do. The built pages
 * name their files by relative paths, which only resolve from there.
 */
export function folderSlash(): Plugin {
  return {
    name: 'folder-slash',
    configurePreviewServer({ config, middlewares }) {
      const site = resolve(config.root, config.build.outDir);
      middlewares.use((request, response, next) => {
        const { pathname, search } = new URL(`http://localhost${request.url}`);
        if (pathname.endsWith('/') || !existsSync(join(site, pathname, 'index.html'))) {
          return next();
        }
        response.writeHead(302, { Location: `./${pathname.split('/').at(-1)}/${search}` }).end();
      });
    },
  };
}

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';

/** @type {Record<string, string>} */
const TYPES = {
  '.css': 'text/css',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.json': 'application/json',
  '.mjs': 'text/javascript',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/** With these headers a page has `SharedArrayBuffer` and a precise clock. */
export const ISOLATED = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/**
 * Serves folders on a free loopback port. The `url` it resolves to has no trailing slash.
 * @param {Record<string, string>} mounts folders by URL prefix, such as `{ '/': www, '/lib/': dist }`
 * @param {Record<string, string>} [headers] sent with every file
 */
export async function serve(mounts, headers = {}) {
  const longestFirst = Object.entries(mounts).sort(([a], [b]) => b.length - a.length);
  const server = createServer(async (request, response) => {
    // Parsing resolves every `..`, and the path is never decoded, so it cannot leave its folder.
    const path = new URL(`http://127.0.0.1${request.url}`).pathname.replace(/\/$/, '/index.html');
    const mount = longestFirst.find(([prefix]) => path.startsWith(prefix));
    const body =
      mount && (await readFile(join(mount[1], path.slice(mount[0].length))).catch(() => null));
    if (body) {
      const type = TYPES[extname(path)] ?? 'application/octet-stream';
      response.writeHead(200, { 'Content-Type': type, ...headers }).end(body);
    } else {
      // Browsers ask for an icon by themselves, and log a 404 as an error.
      response.writeHead(path === '/favicon.ico' ? 204 : 404).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

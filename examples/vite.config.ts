import { existsSync, readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

const pages = readdirSync(new URL('.', import.meta.url))
  .map((name) => fileURLToPath(new URL(`${name}/index.html`, import.meta.url)))
  .filter(existsSync);

export default defineConfig({
  base: './',
  build: {
    // The demo links to these pages, so they are built into its folder.
    outDir: '../www/dist/examples',
    emptyOutDir: true,
    // three.js alone is larger than the default.
    chunkSizeWarningLimit: 1200,
    rolldownOptions: {
      input: pages,
    },
  },
});

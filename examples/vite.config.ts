import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  build: {
    // The demo links to these pages, so they are built into its folder.
    outDir: '../www/dist/examples',
    emptyOutDir: true,
    // three.js alone is larger than the default.
    chunkSizeWarningLimit: 1200,
    rolldownOptions: {
      input: ['webgpu', 'three'].map((name) =>
        fileURLToPath(new URL(`${name}/index.html`, import.meta.url)),
      ),
    },
  },
});

import { defineConfig } from 'vite';
import { writeFlights } from './flights-data.ts';
import { folderSlash } from './folder-slash.ts';

export default defineConfig(async ({ isPreview }) => ({
  base: './',
  // Otherwise every unknown address gets the first page, without the files that it needs.
  appType: 'mpa' as const,
  plugins: [folderSlash()],
  publicDir: !isPreview && (await writeFlights()),
  worker: { format: 'es' as const },
}));

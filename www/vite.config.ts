import { defineConfig } from 'vite';
import { writeFlights } from './flights-data.ts';

export default defineConfig(async () => ({
  base: './',
  publicDir: await writeFlights(),
  worker: { format: 'es' as const },
}));

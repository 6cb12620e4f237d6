import { fetchFlights } from '../../shared/flights.ts';
import { UnreadableFile } from './data/choices.ts';
import type { Source } from './data/jobs.ts';
import type { ReportProgress } from './data/table.ts';

/** Where a table comes from: a sample, or a visitor's file. */
export interface Origin {
  name: string;
  fetch(signal: AbortSignal, report: ReportProgress): Promise<Source>;
}

const LARGEST_FILE_MB = 100;

async function download(url: string, signal: AbortSignal, report: ReportProgress): Promise<Blob> {
  const { headers, body } = await fetchFlights(url, signal);
  if (!body) return new Blob();
  // A compressed response states its length before unpacking.
  const length = headers.has('content-encoding') ? 0 : Number(headers.get('content-length'));
  const reader = body.getReader();
  const chunks: BlobPart[] = [];
  let received = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    chunks.push(next.value);
    received += next.value.length;
    if (length) report(received / length);
  }
  return new Blob(chunks);
}

const flights = (name: string, url: string): Origin => ({
  name,
  fetch: async (signal, report) => ({ format: 'file', file: await download(url, signal, report) }),
});

export const SAMPLES: [label: string, origin: Origin][] = [
  ['200,000 flights', flights('U.S. flights, 1 to 13 January 2001', 'flights.csv')],
  ['3 million flights', flights('U.S. flights, January to June 2001', 'flights.parquet')],
  [
    '10 million generated',
    {
      name: 'Generated orders, not real data',
      fetch: async () => ({ format: 'orders', rowCount: 10_000_000 }),
    },
  ],
];

export const originOfFile = (file: File): Origin => ({
  name: file.name,
  async fetch() {
    const megabytes = Math.ceil(file.size / 1e6);
    if (megabytes > LARGEST_FILE_MB) {
      throw new UnreadableFile(
        `It has ${megabytes} MB, and this page reads up to ${LARGEST_FILE_MB} MB.`,
      );
    }
    // A browser refuses to read a file again once it has changed on disk.
    return { format: 'file', file: await new Response(file.stream()).blob() };
  },
});

import type { Table } from './columns.ts';
import type { DecimalMark } from './numbers.ts';

export interface Question {
  file: File;
  mark?: DecimalMark;
}

export type Answer = { table: Table } | { error: string };

const LARGEST_FILE_MB = 100;

export async function fetchFlights(): Promise<File> {
  const response = await fetch('flights.csv');
  if (!response.ok) throw new Error(`The flights did not load: HTTP ${response.status}.`);
  return new File([await response.blob()], 'U.S. flights, January 2001');
}

/** Reads a CSV file in a worker, since a large one takes seconds. */
export async function loadTable(question: Question): Promise<Table> {
  const megabytes = Math.ceil(question.file.size / 1e6);
  if (megabytes > LARGEST_FILE_MB) {
    throw new Error(`It has ${megabytes} MB, and this page reads up to ${LARGEST_FILE_MB} MB.`);
  }
  const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  const answer = await new Promise<Answer>((resolve) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = () => resolve({ error: 'The reader did not load.' });
    worker.postMessage(question);
  });
  worker.terminate();
  if ('error' in answer) throw new Error(answer.error);
  return answer.table;
}

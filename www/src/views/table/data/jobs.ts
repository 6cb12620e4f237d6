import { DOWNLOAD_FAILED } from '../../../shared/explain.ts';
import type { BuiltinResult, SortKey } from './builtin-sort.ts';
import { type Choices, UnreadableFile } from './choices.ts';
import type { ReportProgress, Table } from './table.ts';

/** All that a worker needs to make a table. It is cheap to post, however large the table. */
export type Source =
  { format: 'file'; file: Blob; choices?: Choices } | { format: 'orders'; rowCount: number };

export interface Job {
  source: Source;
  sort?: { by: SortKey[]; order: Uint32Array };
}

export type Message<Result = Table | BuiltinResult> =
  { share: number } | { result: Result } | { error: string; lacksSeparator: boolean };

/** Each job has a worker of its own, since ending the worker is the one way to stop it. */
function run<Result>(job: Job, signal: AbortSignal, report: ReportProgress): Promise<Result> {
  signal.throwIfAborted();
  const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  return new Promise<Result>((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason));
    worker.onerror = () => reject(new Error(DOWNLOAD_FAILED));
    worker.onmessage = ({ data }: MessageEvent<Message<Result>>) => {
      if ('share' in data) report(data.share);
      else if ('result' in data) resolve(data.result);
      else reject(new UnreadableFile(data.error, data.lacksSeparator));
    };
    worker.postMessage(job, job.sort ? [job.sort.order.buffer] : []);
  }).finally(() => worker.terminate());
}

export const readInWorker = (source: Source, signal: AbortSignal, report: ReportProgress) =>
  run<Table>({ source }, signal, report);

/** The worker reads the table again, which spares the page a copy. It reports 1 as it starts to sort. */
export const sortInWorker = (job: Required<Job>, signal: AbortSignal, report: ReportProgress) =>
  run<BuiltinResult>(job, signal, report);

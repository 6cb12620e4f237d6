import { messageOf } from '../../../shared/dom.ts';
import { readCsv } from '../csv/read.ts';
import { readArrow } from '../typed/arrow.ts';
import { readParquet } from '../typed/parquet.ts';
import { type Choices, UnreadableFile } from './choices.ts';
import type { ReportProgress, Table } from './table.ts';

/** Picks the reader by the file's first bytes, whatever its name. */
export async function readFile(
  bytes: ArrayBuffer,
  choices: Choices | undefined,
  report: ReportProgress,
): Promise<Table> {
  const start = String.fromCharCode(...new Uint8Array(bytes.slice(0, 6)));
  const isParquet = start.startsWith('PAR1\x15');
  const isArrow = start === 'ARROW1' || start.startsWith('\xff\xff\xff\xff');
  if (!isParquet && !isArrow) return readCsv(bytes, choices, report);
  try {
    return await (isParquet ? readParquet : readArrow)(bytes, report);
  } catch (cause) {
    if (cause instanceof UnreadableFile) throw cause;
    const format = isParquet ? 'Parquet' : 'Arrow';
    throw new UnreadableFile(
      `It starts as ${format}, but is cut short, damaged, or of a kind that this page does not know (${messageOf(cause)}).`,
    );
  }
}

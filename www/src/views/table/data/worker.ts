import { messageOf } from '../../../shared/dom.ts';
import { timeBuiltinSort } from './builtin-sort.ts';
import { UnreadableFile } from './choices.ts';
import type { Job, Message, Source } from './jobs.ts';
import { generateOrders } from './orders.ts';
import { readFile } from './read-file.ts';
import type { Table } from './table.ts';

const post = (message: Message, transfer: Transferable[] = []) =>
  postMessage(message, { transfer });
const report = (share: number) => post({ share });

async function tableOf(source: Source): Promise<Table> {
  if (source.format === 'orders') return generateOrders(source.rowCount, report);
  return readFile(await source.file.arrayBuffer(), source.choices, report);
}

function buffersIn(value: unknown): ArrayBufferLike[] {
  if (ArrayBuffer.isView(value)) return [value.buffer];
  return value && typeof value === 'object' ? Object.values(value).flatMap(buffersIn) : [];
}

addEventListener('message', async ({ data: { source, sort } }: MessageEvent<Job>) => {
  try {
    const table = await tableOf(source);
    // A copy would stall the page while it is received.
    if (!sort) return post({ result: table }, [...new Set(buffersIn(table))]);
    report(1);
    post({ result: timeBuiltinSort(table, sort.by, sort.order) });
  } catch (error) {
    const lacksSeparator = error instanceof UnreadableFile && error.lacksSeparator;
    post({ error: messageOf(error), lacksSeparator });
  }
});

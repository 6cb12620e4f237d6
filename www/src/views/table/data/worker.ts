import { messageOf } from '../../../shared/dom.ts';
import { readCsv } from '../csv/read.ts';
import { timeBuiltinSort } from './builtin-sort.ts';
import { readFlights } from './flights.ts';
import type { Job, Message, Source } from './jobs.ts';
import { generateOrders } from './orders.ts';
import type { Table } from './table.ts';

const post = (message: Message, transfer: Transferable[] = []) =>
  postMessage(message, { transfer });
const report = (share: number) => post({ share });

async function tableOf(source: Source): Promise<Table> {
  if (source.format === 'orders') return generateOrders(source.rowCount, report);
  const bytes = await source.file.arrayBuffer();
  if (source.format === 'flights') return readFlights(bytes, report);
  return readCsv(bytes, source.conventions, report);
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
    post({ error: messageOf(error) });
  }
});

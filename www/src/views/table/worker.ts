import { messageOf } from '../../shared/dom.ts';
import { readTable } from './columns.ts';
import type { Answer, Question } from './load.ts';

const post = (answer: Answer) => postMessage(answer);

addEventListener('message', async ({ data: { file, mark } }: MessageEvent<Question>) => {
  try {
    post({ table: readTable(await file.arrayBuffer(), mark) });
  } catch (error) {
    post({ error: messageOf(error) });
  }
});

import { element } from '../../shared/dom.ts';
import { DOWNLOAD_FAILED } from '../../shared/explain.ts';
import type { Picture } from './picture.ts';
import type { Settings } from './pixel-sort.ts';

export interface Question {
  source: Picture['source'];
  settings: Settings;
}

export type Answer = { png: Blob } | { error: string };

/** Browsers read a download's URL some time after the click, and do not say when. */
const DOWNLOAD_MS = 60_000;

/** Sorts a picture at full size and downloads it. A photo takes seconds, so a worker does it. */
export async function saveSorted(question: Question): Promise<void> {
  const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  const answer = await new Promise<Answer>((resolve) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message = DOWNLOAD_FAILED }) => resolve({ error: message });
    worker.postMessage(question);
  });
  worker.terminate();
  if ('error' in answer) throw new Error(`The picture was not saved. ${answer.error}`);
  const href = URL.createObjectURL(answer.png);
  element('a', { href, download: 'sorted-pixels.png' }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

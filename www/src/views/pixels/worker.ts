import { createSorter } from 'wgsort';
import { explain } from '../../shared/explain.ts';
import { decode, offscreen } from './picture.ts';
import { sortPixels } from './pixel-sort.ts';
import type { Answer, Question } from './save.ts';

const post = (answer: Answer) => postMessage(answer);

async function sortToPng({ source, settings }: Question): Promise<Blob> {
  // Every backend gives the same pixels, and the CPU has no kernels to wait for.
  const [{ image: picture }, sorter] = await Promise.all([
    decode(source),
    createSorter({ backend: 'cpu' }),
  ]);
  const { image } = await sortPixels(sorter, picture, { ...settings, backend: 'cpu' });
  const context = offscreen(image);
  context.putImageData(image, 0, 0);
  return context.canvas.convertToBlob();
}

addEventListener('message', ({ data }: MessageEvent<Question>) => {
  sortToPng(data).then(
    (png) => post({ png }),
    (error) => post({ error: explain(error) }),
  );
});

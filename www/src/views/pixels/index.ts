import { showCode } from '../../shared/code.ts';
import {
  acceptFiles,
  backendControl,
  directionControl,
  segmented,
  showControls,
  slider,
} from '../../shared/controls.ts';
import { context2d, element, find, say } from '../../shared/dom.ts';
import { formatNumber } from '../../shared/format.ts';
import { coalesce, type Page } from '../../shared/view.ts';
import { paintLandscape } from './landscape.ts';
import { sortPixels } from './pixel-sort.ts';

export { default as markup } from './view.html?raw';

async function readPicture(file: File, longestSide: number): Promise<ImageData> {
  const bitmap = await createImageBitmap(file);
  const scale = Math.min(1, longestSide / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const context = context2d(element('canvas', { width, height }));
  context.imageSmoothingQuality = 'high';
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return context.getImageData(0, 0, width, height);
}

function paint(canvas: HTMLCanvasElement, image: ImageData): void {
  canvas.width = image.width;
  canvas.height = image.height;
  context2d(canvas).putImageData(image, 0, 0);
}

function save(canvas: HTMLCanvasElement): void {
  element('a', { href: canvas.toDataURL(), download: 'sorted-pixels.png' }).click();
}

export async function mount(page: Page): Promise<void> {
  const { root, sorter, adapter } = page;
  const small = adapter.kind === 'software';
  const sorted = find<HTMLCanvasElement>(root, '#sorted');
  const compare = find(root, '.compare');
  const axis = segmented('Along', [
    ['Columns', 0],
    ['Rows', 1],
  ]);
  const ragged = segmented('Within', [
    ['Dark runs', true],
    ['Whole lines', false],
  ]);
  const threshold = slider('Brightness threshold', 255, 125);
  const direction = directionControl(true);
  const backend = backendControl(adapter);
  let picture = small ? paintLandscape(640, 400) : paintLandscape(1200, 750);

  const run = coalesce(page, async () => {
    const original = picture;
    const settings = {
      axis: axis.value(),
      threshold: ragged.value() ? threshold.value() : undefined,
      descending: direction.value(),
      backend: backend.value(),
    };
    const { width, height } = original;
    const layout = ragged.value()
      ? 'offsets: runStarts'
      : `shape: [${height}, ${width}], axis: ${settings.axis}`;
    const noun = ragged.value() ? 'runs' : ['columns', 'rows'][settings.axis];
    showCode(root, [
      'const pixels = new Uint32Array(image.data.buffer);',
      `const { values } = await sortByKey(brightness, pixels, { ${layout}, descending: ${settings.descending} });`,
    ]);
    find<HTMLInputElement>(threshold.element, 'input').disabled = !ragged.value();

    const { image, rows, took } = await sortPixels(sorter, original, settings);
    paint(sorted, image);
    paint(find(root, '#original'), original);
    compare.style.setProperty('--aspect', `${width / height}`);
    find(root, '#work').textContent =
      `${formatNumber(width * height)} pixels in ${formatNumber(rows)} ${noun}`;
    find(root, '#took').textContent = `One call, ${took}.`;
  });

  const divider = find<HTMLInputElement>(compare, 'input');
  const moveDivider = () => compare.style.setProperty('--split', `${divider.value}%`);
  divider.addEventListener('input', moveDivider);
  moveDivider();

  acceptFiles(page, async (file) => {
    const problem = find(root, '#problem');
    try {
      picture = await readPicture(file, small ? 800 : 2400);
    } catch {
      say(problem, `Could not decode ${file.name} as a picture. PNG, JPEG and WebP files work.`);
      return;
    }
    say(problem, '');
    await run();
  });
  find(root, '#save').addEventListener('click', () => save(sorted));
  showControls(page, [axis, ragged, threshold, direction, backend], run);
  await run();
}

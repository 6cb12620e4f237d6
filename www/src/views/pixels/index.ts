import { showCode } from '../../shared/code.ts';
import {
  acceptFiles,
  backendControl,
  directionControl,
  segmented,
  showControls,
  slider,
} from '../../shared/controls.ts';
import { find, say } from '../../shared/dom.ts';
import { formatNumber } from '../../shared/format.ts';
import { attempt, coalesce, type Page } from '../../shared/view.ts';
import { paintLandscape } from './landscape.ts';
import { asPicture, describeSizes, download, paint, readPicture } from './picture.ts';
import { type Settings, sortPixels } from './pixel-sort.ts';

export { default as markup } from './view.html?raw';

function showCall(root: HTMLElement, { width, height }: ImageData, settings: Settings): void {
  const layout =
    settings.threshold === undefined
      ? `shape: [${height}, ${width}], axis: ${settings.axis}`
      : 'offsets: runStarts';
  showCode(root, [
    'const pixels = new Uint32Array(image.data.buffer);',
    `const { values } = await sortByKey(brightness, pixels, { ${layout}, descending: ${settings.descending} });`,
  ]);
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
  const saveButton = find<HTMLButtonElement>(root, '#save');
  const landscape = small ? paintLandscape(640, 400) : paintLandscape(1200, 750);
  /** The newest picture that could be read. A promise, so that nothing overtakes a slow decode. */
  let picture = Promise.resolve(asPicture(landscape));

  const chosenSettings = (): Settings => ({
    axis: axis.value(),
    threshold: ragged.value() ? threshold.value() : undefined,
    descending: direction.value(),
    backend: backend.value(),
  });

  function caption(work: string, detail: string): void {
    find(root, '#work').textContent = work;
    find(root, '#took').textContent = detail;
  }

  const run = coalesce(page, async (outdated) => {
    const settings = chosenSettings();
    find<HTMLInputElement>(threshold.element, 'input').disabled = !ragged.value();
    caption('Sorting…', '');
    const current = await picture;
    const original = current.shown;
    const { width, height } = original;
    showCall(root, original, settings);
    say(find(root, '#sizes'), describeSizes(current));
    try {
      const { image, rows, took } = await sortPixels(sorter, original, settings, outdated);
      const noun = settings.threshold === undefined ? ['columns', 'rows'][settings.axis] : 'runs';
      paint(sorted, image);
      caption(
        `${formatNumber(width * height)} pixels in ${formatNumber(rows)} ${noun}`,
        `One call, ${took}.`,
      );
    } catch (error) {
      if (outdated.aborted) return;
      paint(sorted, original);
      caption('Not sorted', '');
      throw error;
    } finally {
      if (!outdated.aborted) {
        paint(find(root, '#original'), original);
        compare.style.setProperty('--aspect', `${width / height}`);
      }
    }
  });

  /** Sorts afresh, since the canvas may be smaller than the picture, or behind the settings. */
  async function save(): Promise<void> {
    // Every backend gives the same pixels, and the CPU has no kernels to wait for.
    const settings = { ...chosenSettings(), backend: 'cpu' as const };
    saveButton.disabled = true;
    saveButton.textContent = 'Saving…';
    try {
      const { image } = await sortPixels(sorter, await (await picture).readSaved(), settings);
      await download(image, 'sorted-pixels.png');
    } finally {
      saveButton.disabled = false;
      saveButton.textContent = 'Save';
    }
  }

  const divider = find<HTMLInputElement>(compare, 'input');
  const moveDivider = () => compare.style.setProperty('--split', `${divider.value}%`);
  divider.addEventListener('input', moveDivider);
  moveDivider();

  const openAnother = { label: 'Open another', run: () => find(root, '[type=file]').click() };
  acceptFiles(page, (file) => {
    picture = picture.then(async (previous) => {
      try {
        const opened = await readPicture(file, small ? 800 : 2400);
        page.clearFailure();
        return opened;
      } catch {
        const advice = 'PNG, JPEG and WebP files work.';
        page.report(`Could not decode ${file.name} as a picture. ${advice}`, openAnother);
        return previous;
      }
    });
    void run();
  });
  saveButton.addEventListener('click', () => attempt(page, save));
  showControls(page, [axis, ragged, threshold, direction, backend], run);
  await run();
}

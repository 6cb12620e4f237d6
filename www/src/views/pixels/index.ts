import { showCode } from '../../shared/code.ts';
import {
  acceptFiles,
  backendControl,
  directionControl,
  openAnother,
  segmented,
  showControls,
  slider,
} from '../../shared/controls.ts';
import { context2d, find, say } from '../../shared/dom.ts';
import { formatCount } from '../../shared/format.ts';
import { attempt, coalesce, type Page } from '../../shared/view.ts';
import { paintLandscape } from './landscape.ts';
import { describeSizes, type Picture, readPicture } from './picture.ts';
import { type Settings, sortPixels } from './pixel-sort.ts';
import { saveSorted } from './save.ts';

export { default as markup } from './view.html?raw';

function paint(canvas: HTMLCanvasElement, image: ImageData): void {
  canvas.width = image.width;
  canvas.height = image.height;
  context2d(canvas).putImageData(image, 0, 0);
}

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
  const saveButton = find(root, '#save');
  const landscape = small ? paintLandscape(640, 400) : paintLandscape(1200, 750);
  let picture: Picture = { source: landscape, original: landscape, shown: landscape };
  /** Sorting and saving wait for this, so that neither overtakes a slow decode. */
  let opening = Promise.resolve();
  let sameBackend = new AbortController();

  const chosenSettings = (): Settings => ({
    axis: axis.value(),
    threshold: ragged.value() ? threshold.value() : undefined,
    descending: direction.value(),
    backend: backend.value(),
  });

  function caption(work: string, detail = ''): void {
    find(root, '#work').textContent = work;
    find(root, '#took').textContent = detail;
  }

  function showChoice(): void {
    find<HTMLInputElement>(threshold.element, 'input').disabled = !ragged.value();
    showCall(root, picture.shown, chosenSettings());
    say(find(root, '#sizes'), describeSizes(picture));
    caption('Sorting…');
  }

  function showPictures(before: ImageData, after: ImageData): void {
    paint(find(root, '#original'), before);
    paint(find(root, '#sorted'), after);
    compare.style.setProperty('--aspect', `${before.width / before.height}`);
  }

  const sort = coalesce(page, async (outdated) => {
    await opening;
    showChoice();
    const [{ shown }, settings] = [picture, chosenSettings()];
    try {
      // An outdated sort goes on, or the picture would stand still while the slider moves.
      const { image, rows, pixels, took } = await sortPixels(
        sorter,
        shown,
        settings,
        sameBackend.signal,
      );
      showPictures(shown, image);
      if (outdated.aborted) return;
      const noun = settings.threshold === undefined ? ['column', 'row'][settings.axis] : 'dark run';
      caption(
        `${formatCount(pixels, 'pixel')} in ${formatCount(rows, noun)}`,
        `One call, ${took}.`,
      );
    } catch (error) {
      if (outdated.aborted) return;
      showPictures(shown, shown);
      caption('Not sorted');
      throw error;
    }
  });

  function update(): Promise<void> {
    showChoice();
    return sort();
  }

  // The way out of a long wait for the GPU's kernels.
  backend.element.addEventListener('input', () => {
    sameBackend.abort();
    sameBackend = new AbortController();
  });

  /** Sorts afresh, since the canvas may be smaller than the picture, or behind the settings. */
  async function save(): Promise<void> {
    if (saveButton.ariaDisabled) return;
    const settings = chosenSettings();
    // Unlike `disabled`, this leaves the keyboard's focus on the button.
    saveButton.ariaDisabled = 'true';
    saveButton.textContent = 'Saving…';
    try {
      await opening;
      await saveSorted({ source: picture.source, settings });
    } finally {
      saveButton.ariaDisabled = null;
      saveButton.textContent = 'Save';
    }
  }

  const divider = find<HTMLInputElement>(compare, 'input');
  const moveDivider = () => compare.style.setProperty('--split', `${divider.value}%`);
  divider.addEventListener('input', moveDivider);
  moveDivider();

  acceptFiles(page, (file) => {
    opening = opening.then(async () => {
      try {
        picture = await readPicture(file, small ? 800 : 2400);
        page.clearFailure();
      } catch {
        const advice = 'PNG, JPEG and WebP files work.';
        page.report(`Could not decode ${file.name} as a picture. ${advice}`, openAnother(page));
      }
    });
    void update();
  });
  saveButton.addEventListener('click', () => attempt(page, save));
  showControls(page, [axis, ragged, threshold, direction, backend], update);
  await update();
}

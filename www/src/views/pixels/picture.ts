import { context2d, element } from '../../shared/dom.ts';
import { formatNumber } from '../../shared/format.ts';

interface Size {
  width: number;
  height: number;
}

export interface Picture {
  original: Size;
  /** Small enough to sort again at every move of a slider. */
  shown: ImageData;
  saved: Size;
  readSaved(): Promise<ImageData>;
}

/** The largest canvas that every browser gives. Safari on an iPhone sets the area. */
const MOST_PIXELS = 4096 * 4096;
const LONGEST_SIDE = 16_384;

function fit({ width, height }: Size, longestSide: number): Size {
  const byArea = Math.sqrt(MOST_PIXELS / (width * height));
  const scale = Math.min(1, byArea, longestSide / Math.max(width, height));
  // Down, to stay within the area, but not for want of a rounding error.
  const scaled = (side: number) => Math.max(1, Math.floor(side * scale + 1e-6));
  return { width: scaled(width), height: scaled(height) };
}

async function decode(file: Blob, longestSide: number) {
  const bitmap = await createImageBitmap(file);
  const original = { width: bitmap.width, height: bitmap.height };
  const { width, height } = fit(original, longestSide);
  const context = context2d(element('canvas', { width, height }));
  context.imageSmoothingQuality = 'high';
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return { original, image: context.getImageData(0, 0, width, height) };
}

export function asPicture(image: ImageData): Picture {
  return { original: image, shown: image, saved: image, readSaved: async () => image };
}

export async function readPicture(file: File, longestShown: number): Promise<Picture> {
  // A copy, since a `File` cannot be read again once it has changed on disk.
  const copy = new Blob([await file.arrayBuffer()], { type: file.type });
  const { original, image } = await decode(copy, longestShown);
  return {
    original,
    shown: image,
    saved: fit(original, LONGEST_SIDE),
    readSaved: async () => (await decode(copy, LONGEST_SIDE)).image,
  };
}

/** Says at what sizes a picture is shown and saved, unless both are its own. */
export function describeSizes({ original, shown, saved }: Picture): string {
  const [whole, onScreen, inFile] = [original, shown, saved].map(({ width, height }) =>
    [width, height].map(formatNumber).join('\u00a0×\u00a0'),
  );
  if (onScreen === whole) return '';
  if (inFile === whole) return `Shown at ${onScreen}. Save sorts it at its full ${whole}.`;
  return `Shown at ${onScreen}. Save reduces it from ${whole} to ${inFile}, the most that every browser can draw.`;
}

export function paint(canvas: HTMLCanvasElement, image: ImageData): void {
  canvas.width = image.width;
  canvas.height = image.height;
  context2d(canvas).putImageData(image, 0, 0);
}

/** Browsers read a download's URL some time after the click, and do not say when. */
const DOWNLOAD_MS = 60_000;

export async function download(image: ImageData, name: string): Promise<void> {
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  const href = URL.createObjectURL(await canvas.convertToBlob());
  element('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

import { formatNumber } from '../../shared/format.ts';

interface Size {
  width: number;
  height: number;
}

export interface Picture {
  source: Blob | ImageData;
  original: Size;
  /** Small enough to sort again at every move of a slider. */
  shown: ImageData;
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

export function offscreen({ width, height }: Size): OffscreenCanvasRenderingContext2D {
  const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  if (!context) throw new Error('This browser gives no 2D canvas.');
  return context;
}

export async function decode(source: Picture['source'], longestSide = LONGEST_SIDE) {
  const bitmap = await createImageBitmap(source);
  const original = { width: bitmap.width, height: bitmap.height };
  const { width, height } = fit(original, longestSide);
  const context = offscreen({ width, height });
  context.imageSmoothingQuality = 'high';
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return { original, image: context.getImageData(0, 0, width, height) };
}

export async function readPicture(file: File, longestShown: number): Promise<Picture> {
  // A copy, since a `File` cannot be read again once it has changed on disk.
  const source = new Blob([await file.arrayBuffer()], { type: file.type });
  const { original, image } = await decode(source, longestShown);
  return { source, original, shown: image };
}

/** Says at what sizes a picture is shown and saved, unless both are its own. */
export function describeSizes({ original, shown }: Picture): string {
  const saved = fit(original, LONGEST_SIDE);
  const [whole, onScreen, inFile] = [original, shown, saved].map(({ width, height }) =>
    [width, height].map(formatNumber).join('\u00a0×\u00a0'),
  );
  if (onScreen === whole) return '';
  if (inFile === whole) return `Shown at ${onScreen}. Save sorts it at its full ${whole}.`;
  return `Shown at ${onScreen}. Save reduces it from ${whole} to ${inFile}, the most that every browser can draw.`;
}

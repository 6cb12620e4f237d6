import type { Sorter } from 'wgsort';
import type { Backend } from '../../shared/controls.ts';
import { timeCall } from '../../shared/timing.ts';

export interface Settings {
  /** 0 sorts down the columns, 1 along the rows. */
  axis: 0 | 1;
  /** Only runs darker than this are sorted. Without it, whole lines are. */
  threshold: number | undefined;
  descending: boolean;
  backend: Backend;
}

/** Rec. 601 luma, in 256ths, up to `most`. A loop, since `map` takes several times as long. */
function brightnessOf(pixels: Uint32Array, most = 255): Uint8Array {
  const keys = new Uint8Array(pixels.length);
  for (let i = 0; i < pixels.length; i++) {
    const p = pixels[i];
    const luma = (77 * (p & 255) + 150 * ((p >> 8) & 255) + 29 * ((p >> 16) & 255)) >> 8;
    keys[i] = Math.min(luma, most);
  }
  return keys;
}

function transpose(pixels: Uint32Array, width: number, height: number): Uint32Array<ArrayBuffer> {
  const turned = new Uint32Array(pixels.length);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) turned[x * height + y] = pixels[y * width + x];
  }
  return turned;
}

/** Cuts each line into dark and bright runs. Bright pixels all get one key, so they stay put. */
function findRuns(pixels: Uint32Array, lineLength: number, threshold: number) {
  const keys = brightnessOf(pixels, threshold);
  const offsets: number[] = [];
  const dark = { runs: 0, pixels: 0 };
  for (let i = 0; i < keys.length; i++) {
    const crosses = keys[i] < threshold !== keys[i - 1] < threshold;
    const starts = i % lineLength === 0 || crosses;
    if (starts) offsets.push(i);
    if (keys[i] >= threshold) continue;
    dark.pixels++;
    if (starts) dark.runs++;
  }
  offsets.push(keys.length);
  return { keys, offsets: Uint32Array.from(offsets), dark };
}

export async function sortPixels(
  sorter: Sorter,
  picture: ImageData,
  settings: Settings,
  signal?: AbortSignal,
) {
  const { axis, threshold, descending, backend } = settings;
  const options = { descending, backend, signal };
  const { width, height } = picture;
  const pixels = new Uint32Array(picture.data.buffer);
  const toImage = (sorted: Uint32Array<ArrayBuffer>) =>
    new ImageData(new Uint8ClampedArray(sorted.buffer), width, height);

  if (threshold === undefined) {
    const keys = brightnessOf(pixels);
    const { result, took } = await timeCall(sorter, () =>
      sorter.sortByKey(keys, pixels, { shape: [height, width], axis, ...options }),
    );
    const rows = axis === 0 ? width : height;
    return { image: toImage(result.values), rows, pixels: pixels.length, took };
  }

  // A ragged row is contiguous, so columns are laid out as rows first.
  const lines = axis === 0 ? transpose(pixels, width, height) : pixels;
  const { keys, offsets, dark } = findRuns(lines, axis === 0 ? height : width, threshold);
  const { result, took } = await timeCall(sorter, () =>
    sorter.sortByKey(keys, lines, { offsets, ...options }),
  );
  const sorted = axis === 0 ? transpose(result.values, height, width) : result.values;
  return { image: toImage(sorted), rows: dark.runs, pixels: dark.pixels, took };
}

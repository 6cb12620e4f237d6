const plain = new Intl.NumberFormat('en', { maximumSignificantDigits: 10 });
const rounded = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

export const formatNumber = (value: number) => plain.format(value);

/** “1 row”, “1,200 rows”. */
export const formatCount = (count: number, noun: string) =>
  `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;

export const formatRatio = (ratio: number) => `${rounded.format(Number(ratio.toPrecision(2)))}×`;

export function formatTime(ms: number): string {
  if (ms >= 1000) return `${rounded.format(ms / 1000)} s`;
  return ms >= 0.1 ? `${rounded.format(ms)} ms` : `${rounded.format(ms * 1000)} µs`;
}

/** A power of two as 256, 4K or 16M. */
export function formatSize(size: number): string {
  if (size >= 2 ** 20) return `${size / 2 ** 20}M`;
  return size >= 2 ** 10 ? `${size / 2 ** 10}K` : `${size}`;
}

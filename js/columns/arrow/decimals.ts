// Integers of several 32-bit words, as decimals and timestamps are stored, and the numbers that they stand for.

/** The integer of `count` words from `first` on, the least significant first. */
export function integerAt(words: Int32Array, first: number, count: number): number | bigint {
  let top = first + count - 1;
  while (top > first + 1 && words[top] === (words[top - 1] as number) >> 31) top--;
  const high = words[top] as number;
  const small = top === first ? high : high * 2 ** 32 + ((words[first] as number) >>> 0);
  if (top <= first + 1 && Number.isSafeInteger(small)) return small;
  let value = BigInt(high);
  while (top > first) value = (value << 32n) | BigInt((words[--top] as number) >>> 0);
  return value;
}

/** A float's leading 26 bits. Products of such halves are exact. */
function leadingHalf(float: number): number {
  const scaled = (2 ** 27 + 1) * float;
  return scaled - (scaled - float);
}

/**
 * The number nearest to that integer over `divisor`, or NaN if that is too close to call. It works in
 * pairs of floats, which is thirty times as fast as bigints.
 */
export function quotientAt(words: Int32Array, first: number, count: number, divisor: number) {
  let [high, low] = [words[first + count - 1] as number, 0];
  for (let at = first + count - 2; at >= first; at--) {
    const [shifted, rest] = [high * 2 ** 32, low * 2 ** 32 + ((words[at] as number) >>> 0)];
    high = shifted + rest;
    low = rest - (high - shifted);
  }
  // No greater power of ten is a float.
  const quotient = divisor <= 1e22 ? high / divisor : Number.NaN;
  if (Number.isSafeInteger(high)) return quotient;
  const [q, d, product] = [leadingHalf(quotient), leadingHalf(divisor), quotient * divisor];
  const lost =
    q * d - product + q * (divisor - d) + (quotient - q) * d + (quotient - q) * (divisor - d);
  const correction = (high - product - lost + low) / divisor;
  const nearest = quotient + correction * (1 + 2 ** -30);
  return nearest === quotient + correction * (1 - 2 ** -30) ? nearest : Number.NaN;
}

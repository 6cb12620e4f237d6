// Single values, and how they compare.

import { classOf } from '../arguments.js';
import type { Collator } from '../options.js';
import type { Reading } from './source.js';
import { compareText } from './text.js';

/** The kinds of value, in the order that a mixed column has them. */
export const BOOLEAN = 1;
export const NUMBER = 2;
export const DATE = 4;
export const TEXT = 8;
export const NULL = 16;

const { getTime } = Date.prototype;

/** Also for one from another realm, or with methods of its own. Engines inline only the first call. */
export const timeOf = (date: unknown): number =>
  (date as Date).getTime === getTime ? (date as Date).getTime() : getTime.call(date);

/** 0 for a value that has no order. */
export function kindOf(value: unknown): number {
  if (typeof value === 'number') return Number.isNaN(value) ? NULL : NUMBER;
  if (typeof value === 'string') return TEXT;
  if (value === null || value === undefined) return NULL;
  if (typeof value === 'boolean') return BOOLEAN;
  if (typeof value === 'bigint') return NUMBER;
  if (!(value instanceof Date) && classOf(value) !== 'Date') return 0;
  return Number.isNaN(timeOf(value)) ? NULL : DATE;
}

/** JavaScript compares numbers and bigints with each other exactly. */
export function compareNumbers(a: unknown, b: unknown): number {
  return (a as number) < (b as number) ? -1 : +((a as number) > (b as number));
}

/** Of two values that are not null. The zeros tie. */
export function compareValues(a: unknown, b: unknown, collator?: Collator): number {
  const kind = kindOf(a);
  if (kind !== kindOf(b)) return kind - kindOf(b);
  if (kind === DATE) return timeOf(a) - timeOf(b);
  if (kind !== TEXT) return compareNumbers(a, b);
  return collator
    ? collator.compare(a as string, b as string)
    : compareText(a as string, b as string);
}

/** A number that neither a float nor a bigint may hold. The denominator is positive. */
export class Fraction {
  constructor(
    readonly numerator: bigint,
    readonly denominator: bigint,
  ) {}
}

export function isNumeric(value: unknown): boolean {
  return typeof value === 'number' || typeof value === 'bigint' || value instanceof Fraction;
}

/** Of a finite number. */
function fractionOf(value: unknown): Fraction {
  if (value instanceof Fraction) return value;
  let [scaled, denominator] = [value as number, 1n];
  for (; typeof scaled === 'number' && scaled % 1 !== 0; scaled *= 2) denominator *= 2n;
  return new Fraction(BigInt(scaled), denominator);
}

const isReal = (value: unknown) =>
  isNumeric(value) && (typeof value !== 'number' || Number.isFinite(value));

/** The same text for values of one kind that are equal, however a number is held. */
export function identityOf(value: unknown): string {
  if (!isReal(value)) return `${value}`;
  const { numerator, denominator } = fractionOf(value);
  let [divisor, rest] = [numerator, denominator];
  while (rest) [divisor, rest] = [rest, divisor % rest];
  return `${numerator / divisor}/${denominator / divisor}`;
}

/** The same as `compareValues` for all that `Source.exact` gives, but for nulls and NaN. */
export function compareExactly(a: unknown, b: unknown, { collator, zeros }: Reading): number {
  if (ArrayBuffer.isView(a)) {
    const [x, y] = [a as Uint8Array, b as Uint8Array];
    const at = x.findIndex((byte, at) => byte !== y[at]);
    return at < 0 ? x.length - y.length : (x[at] as number) - (y[at] ?? -1);
  }
  const isFraction = (value: unknown) => value instanceof Fraction;
  if (isFraction(a) || isFraction(b)) {
    if (!isReal(a) || !isReal(b))
      return compareValues(isFraction(a) ? 0 : a, isFraction(b) ? 0 : b);
    const [x, y] = [fractionOf(a), fractionOf(b)];
    return compareNumbers(x.numerator * y.denominator, y.numerator * x.denominator);
  }
  return (
    compareValues(a, b, collator) ||
    (zeros === 'signed' ? +Object.is(b, -0) - +Object.is(a, -0) : 0)
  );
}

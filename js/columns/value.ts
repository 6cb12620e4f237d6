// Single values with no rounding, and the one way in which two of them compare.

import { classOf, refuse } from '../arguments.js';
import type { Collator, NullOrder, Order, TextOrder } from '../options.js';

/** A number that neither a float nor a bigint may hold. The denominator is positive. */
export class Fraction {
  constructor(
    readonly numerator: bigint,
    readonly denominator: bigint,
  ) {}
}

export type Numeric = number | bigint | Fraction;

/** A date that is no `Date`, in milliseconds since 1970. */
export class Instant {
  constructor(readonly time: number | Fraction) {}
}

/** A key. A null of any form is `null`. */
export type Exact = null | boolean | Numeric | Date | Instant | string | Uint8Array;

/** The kinds of key, in the order that a mixed column has them. */
export const BOOLEAN = 1;
export const NUMBER = 2;
export const DATE = 4;
export const TEXT = 8;
export const BYTES = 16;

const { getTime } = Date.prototype;

/** Also for a `Date` with methods of its own. Engines inline only the first call. */
export function timeOf(date: Date | Instant): number | Fraction {
  if ((date as Date).getTime === getTime) return (date as Date).getTime();
  return date instanceof Instant ? date.time : getTime.call(date);
}

/** The key that any value stands for, or `undefined` if it has no order. NaN is left as it is. */
export function exactOf(value: unknown): Exact | undefined {
  if (value === null || value === undefined) return null;
  if (typeof value !== 'object') {
    return typeof value === 'function' || typeof value === 'symbol' ? undefined : (value as Exact);
  }
  if (value instanceof Date) return Number.isNaN(timeOf(value)) ? null : value;
  if (value instanceof Instant) return value;
  const name = classOf(value);
  if (ArrayBuffer.isView(value)) return name === 'Uint8Array' ? (value as Uint8Array) : undefined;
  if (name.startsWith('Temporal.')) return temporalInstant(name, value as Temporal);
  const plain: unknown = name === 'Date' ? getTime.call(value) : (value as object).valueOf?.();
  if (/^(Number|String|Boolean|BigInt)$/.test(name)) return plain as Exact;
  if (typeof plain !== 'number') return undefined;
  return Number.isNaN(plain) ? null : new Instant(plain);
}

interface Temporal {
  epochNanoseconds?: bigint;
  toZonedDateTime(zone: string): Temporal;
}

function temporalInstant(name: string, value: Temporal): Instant | undefined {
  const { epochNanoseconds: time } = /\.PlainDate/.test(name)
    ? value.toZonedDateTime('UTC')
    : value;
  if (typeof time !== 'bigint') return undefined;
  return new Instant(
    time % 1_000_000n ? new Fraction(time, 1_000_000n) : Number(time / 1_000_000n),
  );
}

export function kindOf(key: NonNullable<Exact>): number {
  if (typeof key === 'string') return TEXT;
  if (typeof key === 'boolean') return BOOLEAN;
  if (typeof key !== 'object' || key instanceof Fraction) return NUMBER;
  return ArrayBuffer.isView(key) ? BYTES : DATE;
}

/** A date's time, and any other number as it is. */
export function numericOf(key: boolean | Numeric | Date | Instant): Numeric {
  if (typeof key === 'boolean') return +key;
  return typeof key !== 'object' || key instanceof Fraction ? key : timeOf(key);
}

/** The number nearest to it. A float's division would round twice. */
export function nearest(number: Numeric): number {
  if (!(number instanceof Fraction)) return Number(number);
  const { numerator, denominator } = number;
  const [rounded, divisor] = [Number(numerator), Number(denominator)];
  if (Number.isSafeInteger(rounded) && Number.isSafeInteger(divisor)) return rounded / divisor;
  // With bits to spare in the quotient, its last one can stand for the remainder.
  const shift = 56 + Math.ceil(Math.log2(divisor));
  const scaled = (numerator < 0n ? -numerator : numerator) << BigInt(shift);
  const quotient = scaled / denominator;
  const size = Number(quotient * denominator === scaled ? quotient : quotient | 1n) / 2 ** shift;
  return numerator < 0n ? -size : size;
}

/** Of a finite number. */
export function fractionOf(number: Numeric): Fraction {
  if (number instanceof Fraction) return number;
  let [scaled, denominator] = [number, 1n];
  for (; typeof scaled === 'number' && scaled % 1 !== 0; scaled *= 2) denominator *= 2n;
  return new Fraction(BigInt(scaled), denominator);
}

/** JavaScript compares numbers and bigints with each other exactly. */
function compareNumbers(a: Numeric, b: Numeric): number {
  if (typeof a !== 'object' && typeof b !== 'object') return a < b ? -1 : +(a > b);
  if (a === Infinity || b === -Infinity) return 1;
  if (a === -Infinity || b === Infinity) return -1;
  const [x, y] = [fractionOf(a), fractionOf(b)];
  return compareNumbers(x.numerator * y.denominator, y.numerator * x.denominator);
}

const SURROGATE = /[\ud800-\udbff]/;

/** In code point order. `<` goes by UTF-16 units, which puts U+10000 before U+E000. */
function compareText(a: string, b: string): number {
  // Units can only be wrong about a pair in the string that they put first.
  if (a < b ? !SURROGATE.test(a) : a === b || !SURROGATE.test(b)) return a < b ? -1 : +(a !== b);
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  // They may first differ in the second half of a pair.
  const pairs = at > 0 ? (a.codePointAt(at - 1) as number) - (b.codePointAt(at - 1) as number) : 0;
  return pairs || (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

function compareBytes(a: Uint8Array, b: Uint8Array): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a[at] ?? -1) - (b[at] ?? -1);
}

/** A collator's `compare`, which must answer with a number. */
export function textComparer(collator: Collator | undefined): (a: string, b: string) => number {
  if (!collator) return compareText;
  const { compare } = collator;
  return (a, b) => {
    const side: unknown = compare.call(collator, a, b);
    if (typeof side === 'number') return side || 0;
    return refuse("the result of the collator's compare", side, 'a number: below 0, 0 or above 0');
  };
}

export type Comparer = (a: Exact, b: Exact) => number;

/** Compares keys by where they belong in an order, exactly as the engine would place them. */
export function comparer(order: Order & NullOrder & TextOrder): Comparer {
  const { descending, nulls = 'last', nan = nulls, zeros, collator } = order;
  const [sign, byText] = [descending ? -1 : 1, textComparer(collator)];
  const nullSide = nulls === 'first' ? -1 : 1;
  const nanSide = nan === 'largest' ? sign : nan === 'first' ? -1 : 1;
  const compareAny: Comparer = (a, b) => {
    if (a === null || b === null) return nullSide * (+(a === null) - +(b === null));
    if (Number.isNaN(a) || Number.isNaN(b)) return nanSide * (+Number.isNaN(a) - +Number.isNaN(b));
    const kind = kindOf(a);
    if (kind !== kindOf(b)) return sign * (kind - kindOf(b));
    if (kind === BYTES) return sign * compareBytes(a as Uint8Array, b as Uint8Array);
    const side = compareNumbers(numericOf(a as Numeric), numericOf(b as Numeric));
    return sign * (side || (zeros === 'signed' ? +Object.is(b, -0) - +Object.is(a, -0) : 0));
  };
  return (a, b) => {
    if (typeof a === 'number' && typeof b === 'number') {
      if (a < b) return -sign;
      if (a > b) return sign;
    } else if (typeof a === 'string' && typeof b === 'string') {
      return sign * byText(a, b);
    } else if (typeof a === typeof b && typeof a !== 'object') {
      return a === b ? 0 : (a as bigint) < (b as bigint) ? -sign : sign;
    }
    return compareAny(a, b);
  };
}

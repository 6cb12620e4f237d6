// Finds the places of needles in a sorted column. Only many numbers are worth the engine's copy.

import { classOf } from '../arguments.js';
import { convert, gather, isTyped, type Rows, words } from '../columns/arrays.js';
import { KeptColumn } from '../columns/kept.js';
import { checkRowCount, type Reading, type Source } from '../columns/source.js';
import { compareExactly, DATE, isNumeric, kindOf, NULL } from '../columns/value.js';
import type { TypedArray } from '../options.js';
import { engine, FEW, helper, inStints, type Task } from '../task.js';
import { type Call, checkRows, isColumn, open, refuseRow, takeRows } from './open.js';
import { readingOf } from './options.js';

/** A search here costs about as much as copying this many keys. */
const KEYS_A_SEARCH = 512;
const FEWEST_PASSED = 32;

/** Counts the keys that go before a needle, reading only those that it visits. */
function searcher(source: Source, reading: Reading, rows: Rows) {
  const { descending, nan = 'largest', nulls } = reading;
  const sign = descending ? -1 : 1;
  const nanSide = nan === 'largest' ? sign : nan === 'last' ? 1 : -1;
  let numbersAreTimes: boolean | undefined;

  function compare(key: unknown, needle: unknown): number {
    if (key === null || needle === null) {
      return (nulls === 'first' ? -1 : 1) * (+(key === null) - +(needle === null));
    }
    const [keyIsNaN, needleIsNaN] = [Number.isNaN(key), Number.isNaN(needle)];
    if (keyIsNaN || needleIsNaN) return nanSide * (+keyIsNaN - +needleIsNaN);
    if (typeof key === 'object' && kindOf(key) === DATE && isNumeric(needle)) {
      if (numbersAreTimes === undefined) {
        // Beside dates, a number is a time unless the column has numbers too.
        numbersAreTimes = false;
        numbersAreTimes = search(-sign * Infinity, false) === search(sign * Infinity, true);
      }
      if (numbersAreTimes) return sign * compareExactly(Number(key), needle, reading);
    }
    return sign * compareExactly(key, needle, reading);
  }

  function search(needle: unknown, goesRight: boolean): number {
    let [low, high] = [0, rows?.length ?? source.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const row = rows ? (rows[middle] as number) : middle;
      if (rows && row >= source.length) refuseRow(rows, middle, source.length);
      const side = compare(source.exact(row), needle);
      if (side < 0 || (goesRight && !(side > 0))) low = middle + 1;
      else high = middle;
    }
    return low;
  }
  return search;
}

/** Whether the engine can be given both in one type, with nothing rounded. */
function canShareType(keys: TypedArray, needles: TypedArray, { dtype }: Reading): boolean {
  const classes = [classOf(keys), classOf(needles)];
  return classes[0] === classes[1] || !(dtype || classes.some((name) => name.startsWith('Big')));
}

export function searchsorted({ first: sorted, second: given, options: all, keeper }: Call) {
  const { validity, nulls, collator, ...others } = all;
  const [own, [rows, options]] = [readingOf(all), takeRows(others)];
  const source = open('sorted', sorted, own, keeper);
  const reading = source instanceof KeptColumn ? source.wholeReading : own;
  const isOne = !isColumn(given) || (source.holdsBytes && classOf(given) === 'Uint8Array');
  const plain = isOne ? [given] : Array.isArray(given) ? given : undefined;
  // `dtype` tells how to read needles that are stored as the keys are.
  const dtype = classOf(given) === source.typedClass ? reading.dtype : undefined;
  const needles = plain ?? open('needles', given, { dtype, ignoresDeclaredOrder: true }, keeper);
  checkRowCount('needles', needles.length);
  const areMany =
    needles.length >= Math.max(FEWEST_PASSED, (rows ?? source).length / KEYS_A_SEARCH) ||
    options.backend === 'gpu';

  return (function* (): Task<unknown> {
    if (
      areMany &&
      !validity &&
      isTyped(sorted) &&
      isTyped(given) &&
      canShareType(sorted, given, reading)
    ) {
      yield* checkRows(rows, sorted.length);
      const both = [yield* gather(sorted, rows), given];
      if (classOf(sorted) !== classOf(given)) {
        for (const [at, array] of both.entries()) both[at] = yield* convert(array, Float64Array);
      }
      return yield* engine('searchsorted', ...both, options);
    }
    // Only the engine knows which types a `dtype` suits.
    if (reading.dtype)
      yield* helper('sort', yield* source.elements(words(0)), { dtype: reading.dtype });
    if (source.prepare) yield* source.prepare();
    const [places, search] = [words(needles.length), searcher(source, reading, rows)];
    const stint = (from: number, to: number) => {
      for (let at = from; at < to; at++) {
        const value = plain ? plain[at] : (needles as Source).exact(at);
        // NaN is a null in a plain array, but by itself it is what the column takes it for.
        const isNull = Number.isNaN(value) ? plain === given : kindOf(value) === NULL;
        const needle = isNull ? null : source.needle(isOne ? 'needles' : `needles[${at}]`, value);
        places[at] = search(needle, options.side === 'right');
      }
    };
    yield* inStints(places.length, stint, FEW / 16);
    return isOne ? places[0] : places;
  })();
}

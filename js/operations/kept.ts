// The calls that leave something with a kept column.

import { copy } from '../columns/arrays.js';
import { makeKept, openKept } from '../columns/kept.js';
import type { PlainReader } from '../columns/plain.js';
import type { Reader } from '../columns/reader.js';
import { runOnColumns } from '../instances.js';
import type { TypedArray } from '../options.js';
import { finish, type Task } from '../task.js';
import { type Call, type Found, find } from './call.js';

export function* keep({ readers, link, check }: Call): Task<[column: unknown]> {
  check();
  const { name, length, options: given } = readers[0] as Reader;
  const { collator, dtype } = given;
  const options = { validity: given.validity && (yield* copy(given.validity)), collator, dtype };
  const snapshot = yield* (readers[0] as Reader).snapshot();
  const reader = snapshot(name, options);
  if (reader.prepare) yield* reader.prepare(undefined);
  const parts = yield* runOnColumns('keep', [reader], length);
  const hidesNaN = !!(reader as PlainReader).hasMetNaN;
  const column = makeKept(length, { snapshot, options, hidesNaN }, parts);
  if (link) {
    const opened = openKept(name, column as object, {});
    link.register(opened);
    // With no pause, since an abort in one would leave on the GPU a column that nobody can destroy.
    finish(runOnColumns('#warm', [opened], 0, link));
  }
  return [column];
}

/** The first call on a kept column also finds its numbers, for the later ones. */
export function* quantiles(call: Call): Task<Found> {
  const [found, { kept }] = [yield* find(call), call.readers[0] as Reader];
  if (kept) kept.numbers ??= found[1] as TypedArray | undefined;
  return found;
}

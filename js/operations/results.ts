// Builds each call's result from what the engine finds. That is row numbers, and the columns give what is
// at them.

import { copy, type RowNumbers } from '../columns/arrays.js';
import { makeKept, openKept } from '../columns/kept.js';
import type { PlainReader } from '../columns/plain.js';
import type { Reader } from '../columns/reader.js';
import { runOnColumns } from '../instances.js';
import { finish, type Task } from '../task.js';
import { type Call, find } from './call.js';
import { orderByComparing } from './shortcuts.js';

/** The call's indices, and the row that each stands for. */
export function* arranged(call: Call): Task<[indices: RowNumbers, rows: RowNumbers]> {
  const order = call.name.includes('sort') ? yield* orderByComparing(call) : undefined;
  const [indices, rows = indices] = order ? [order] : yield* find(call);
  return [indices as RowNumbers, rows as RowNumbers];
}

const asWords = (rows: RowNumbers) => (Array.isArray(rows) ? new Uint32Array(rows) : rows);

export function* indices(call: Call): Task<unknown> {
  return asWords((yield* arranged(call))[0]);
}

export function* elements(call: Call): Task<unknown> {
  return yield* (call.sources[0] as Reader).elements((yield* arranged(call))[1]);
}

export function* indexed(call: Call): Task<unknown> {
  const [found, rows] = yield* arranged(call);
  return { values: yield* (call.sources[0] as Reader).elements(rows), indices: asWords(found) };
}

export function* pairs(call: Call): Task<unknown> {
  const [[, rows], [keys, values]] = [yield* arranged(call), call.sources as [Reader, Reader]];
  return { keys: yield* keys.elements(rows), values: yield* values.elements(rows) };
}

export function* firstFound(call: Call): Task<unknown> {
  return (yield* find(call))[0];
}

export function* quantiles(call: Call): Task<unknown> {
  const [[found, numbers], { kept }] = [yield* find(call), call.readers[0] as Reader];
  if (kept) kept.numbers ??= numbers;
  return found;
}

export function* distinct(call: Call): Task<unknown> {
  const [counts, firsts] = (yield* find(call)) as [Uint32Array, Uint32Array];
  return { values: yield* (call.sources[0] as Reader).elements(firsts), counts, indices: firsts };
}

export function* groups(call: Call): Task<unknown> {
  const [[rows, offsets, firsts], keys] = [yield* find(call), [] as unknown[]];
  for (const source of call.sources) keys.push(yield* source.elements(firsts as Uint32Array));
  return { rows, offsets, keys };
}

export function* kept(call: Call): Task<unknown> {
  const { name, length, options: given } = call.readers[0] as Reader;
  const options = {
    validity: given.validity && (yield* copy(given.validity)),
    collator: given.collator,
    dtype: given.dtype,
  };
  const snapshot = yield* (call.readers[0] as Reader).snapshot();
  const reader = snapshot(name, options);
  if (reader.prepare) yield* reader.prepare(undefined);
  const parts = yield* runOnColumns('keep', [reader], length);
  const column = makeKept(
    length,
    { snapshot, options, hidesNaN: !!(reader as PlainReader).hasMetNaN },
    parts,
  );
  if (call.link) {
    const opened = openKept(name, column as object, {});
    call.link.register(opened);
    // With no pause, since an abort now would leave on the GPU a column that nobody can destroy.
    finish(runOnColumns('#warm', [opened], 0, call.link));
  }
  return column;
}

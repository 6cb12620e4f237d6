// The calls on one column. The engine finds positions, and the column gives what is at them.

import { refuse } from '../arguments.js';
import { NO_INDEX } from '../calls.js';
import { gather, gatherItems, giveBack, isTyped, type Rows, words } from '../columns/arrays.js';
import { codesOf, fillAt, fold, numbersOf } from '../columns/codes.js';
import { KeptColumn, keep as keepSource } from '../columns/kept.js';
import { checkLength, type Reading, type Source } from '../columns/source.js';
import { engine, inStints, type Task } from '../task.js';
import { type Call, checkRows, open, takeRows } from './open.js';
import { checkAttached, type Fields, readingOf } from './options.js';
import type { Runs } from './table.js';

interface Opened {
  source: Source;
  reading: Reading;
  rows: Rows;
  /** Those that are left for the engine. */
  options: Fields;
}

function openKeys({ first, options: given, keeper }: Call, own?: Reading): Opened {
  const { validity, nulls, collator, dtype, keyBits, ...others } = given;
  const [reading, [rows, options]] = [{ ...readingOf(given), ...own }, takeRows(others)];
  return { source: open('keys', first, reading, keeper), reading, rows, options };
}

/** Turns indices within rows into positions in the whole. With `k`, each row has that many. */
function* positionsOf(indices: Uint32Array, { shape, axis = -1, offsets }: Fields, k?: number) {
  if (!shape && !offsets) return indices;
  const positions = words(indices.length);
  const sizes = Array.from((shape ?? []) as number[], Number);
  const [length = 0, ...later] = sizes.slice(axis as number);
  const inner = later.reduce((product, size) => product * size, 1);
  const bounds = offsets as number[] | undefined;
  let [row, start, end] = [-1, 0, 0];
  yield* inStints(indices.length, (from, to) => {
    for (let at = from; at < to; at++) {
      while (at >= end) {
        row++;
        start = bounds ? Number(bounds[row]) : row * length * inner;
        end =
          bounds && k === undefined ? Number(bounds[row + 1]) : (row + 1) * (k ?? length) * inner;
      }
      // Padding stays past the end.
      positions[at] = Math.min(start + (indices[at] as number) * inner + (at % inner), NO_INDEX);
    }
  });
  return positions;
}

/** The call that finds the indices of each that rearranges keys. */
const INDEX_FORMS: Record<string, string> = { partition: 'argpartition', topk: 'topk' };

export function arrange(call: Call): Task<unknown> {
  const { name, second } = call;
  const isTop = name === 'topk';
  const descending = (isTop ? (call.options.largest ?? true) : call.options.descending) as boolean;
  const { source, reading, rows, options } = openKeys(call, { descending });
  if (name === 'sortByKey') {
    if (!isTyped(second) && !Array.isArray(second))
      refuse('values', second, 'a typed or plain array');
    checkAttached('values', second);
    checkLength('values', second.length, 'keys', source.length);
  }
  return (function* () {
    yield* checkRows(rows, source.length);
    const { keys, ...told } = yield* codesOf(source, rows, reading);
    const form = INDEX_FORMS[name.replace('arg', '')];
    const found = yield* engine<Uint32Array | { indices: Uint32Array }>(
      form ?? 'argsort',
      ...(form ? [keys, second] : [keys]),
      { ...options, ...told },
    );
    giveBack(keys);
    let indices = 'indices' in found ? found.indices : found;
    const isBare = name.startsWith('arg');
    if (isBare && !rows) return indices;
    let origins = yield* positionsOf(indices, options, isTop ? (second as number) : undefined);
    if (rows) indices = origins = yield* gather(rows, origins, NO_INDEX);
    if (isBare) return indices;
    const values = yield* source.elements(origins);
    if (name !== 'sortByKey')
      return isTop || name === 'sortWithIndices' ? { values, indices } : values;
    const moved = isTyped(second)
      ? gather(second, origins)
      : gatherItems(second as unknown[], origins);
    return { keys: values, values: yield* moved };
  })();
}

export function quantiles(call: Call): Task<unknown> {
  const { source, rows, options } = openKeys(call);
  const qs = (call.second as number[] | undefined)?.slice?.() ?? call.second;
  return (function* () {
    yield* checkRows(rows, source.length);
    const { keys, told } = yield* numbersOf(source, rows);
    return yield* engine('quantiles', keys, qs, { ...options, ...told });
  })();
}

export function rank(call: Call): Task<unknown> {
  const { source, reading, rows, options } = openKeys(call, { skipsNaN: true });
  return (function* () {
    yield* checkRows(rows, source.length);
    // Nulls go last, where they push no rank up.
    const values = yield* source.read(rows);
    const { keys, ...told } = yield* fold(values, reading);
    const ranks = yield* engine<Float64Array>('rank', keys, { ...options, ...told });
    yield* fillAt(ranks, values.nulls, Number.NaN);
    return ranks;
  })();
}

export function unique(call: Call): Task<unknown> {
  const { source, reading, rows, options } = openKeys(call);
  return (function* () {
    yield* checkRows(rows, source.length);
    const { keys, ...told } = yield* codesOf(source, rows, reading);
    const { count, offsets, firsts } = yield* engine<Runs>('unique', keys, { ...options, ...told });
    const [counts, indices] = [words(count[0]), words(count[0])];
    yield* inStints(counts.length, (from, to) => {
      for (let at = from; at < to; at++) {
        counts[at] = (offsets[at + 1] as number) - (offsets[at] as number);
        indices[at] = (rows ? rows[firsts[at] as number] : firsts[at]) as number;
      }
    });
    return { values: yield* source.elements(indices), counts, indices };
  })();
}

export function keep({
  first,
  options: { validity, collator, dtype },
  keeper,
}: Call): Task<unknown> {
  const reading = { validity, collator, dtype } as Reading;
  const source = open('column', first, reading, keeper);
  return (function* () {
    const kept = yield* keepSource(
      source,
      source instanceof KeptColumn ? source.wholeReading : reading,
    );
    if (!keeper || kept.length < 2) return kept;
    // Between them, a page and a top-k have the kernels of the usual calls.
    const column = new KeptColumn('column', kept, {}, keeper());
    const { keys, dtype } = yield* codesOf(column, undefined, {});
    keeper().warm('argsortBy', [{ keys, dtype, ...column.bits }], { limit: 1 }, undefined);
    keeper().warm('topk', keys, Math.min(100, kept.length), { dtype });
    return kept;
  })();
}

// Calls on one column: Arrow vectors, and a typed array with `validity` and `rows`.

import { tableFromIPC } from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import { randomFloats, randomValidity, shuffled } from '../../inputs.js';
import type { Text, Work } from '../../measure.js';
import { orderCheck, withNullsLast } from '../checks.js';
import { lazy } from '../library.js';
import { positions } from '../problems.js';
import { heapFor } from './first.js';
import type { TableProblem } from './problem.js';
import { isText, randomText } from './text.js';
import { VECTORS } from './vectors.js';

const PAGE = 100;

const streamOf = (columns: Record<string, arrow.Vector>) =>
  arrow.tableToIPC(new arrow.Table(columns), 'stream');

function textProblem(data: Text, length: number): TableProblem<Uint32Array> {
  const texts = randomText(data, length);
  const text = arrow.vectorFromArray(texts, new arrow.Utf8());
  const isRight = orderCheck(length, length, (a, b) => {
    const [first, second] = [texts[a] as string, texts[b] as string];
    return first < second ? -1 : Number(first > second);
  });
  const duckdb = lazy(async () => {
    const id = arrow.makeVector(Uint32Array.from(texts.keys()));
    // Only text that repeats needs its ties broken.
    const keys = data === '10,000 texts' ? 'text, id' : 'text';
    return (await import('./duckdb.js')).loadOrderBy(streamOf({ id, text }), keys);
  });
  return {
    ours: (sorter) => sorter.argsort(text),
    prepared: { 'DuckDB-Wasm': async () => ({ run: await duckdb(), isRight }) },
    isRight,
  };
}

export function arrowProblem(work: Work): TableProblem<Uint32Array> {
  const { data } = work;
  const [length] = work.shape;
  if (isText(data)) return textProblem(data, length);
  const validity = randomValidity(length);
  const make = VECTORS[data === 'timestamps' || data === 'dictionary' ? data : 'numbers'];
  const { vector, keys, bare } = make(length, validity);
  const column =
    work.arrow === 'flechette' ? tableFromIPC(streamOf({ vector })).getChild('vector') : vector;
  const compare = withNullsLast(keys, validity);
  // The rivals get the column flat. The check's comparator is slower for having seen other keys.
  const byRow = (a: number, b: number) =>
    validity[a] && validity[b]
      ? (keys[a] as number) - (keys[b] as number)
      : (validity[b] as number) - (validity[a] as number);
  if (work.op === 'keep') {
    const heap = heapFor(byRow);
    return {
      // A first page shows that the column is right, and waits for its upload.
      async ours(sorter) {
        const kept = await sorter.keep(column);
        return sorter.argsortBy([kept], { limit: PAGE }).finally(() => kept.destroy());
      },
      rivals: { 'heap of rows': () => Uint32Array.from(heap(length, PAGE, (row) => row, byRow)) },
      isRight: orderCheck(PAGE, length, compare),
    };
  }
  return {
    ours: (sorter) => sorter.argsort(column),
    rivals: { comparator: () => positions(length).sort(byRow) },
    prepared: {
      'bare typed array': async (sorter) => ({
        run: () => sorter.argsort(bare),
        isRight: orderCheck(length, length, (a, b) => (keys[a] as number) - (keys[b] as number)),
      }),
    },
    isRight: orderCheck(length, length, compare),
  };
}

export function rowsProblem(length: number): TableProblem<Uint32Array> {
  const [keys, validity, rows] = [randomFloats(length), randomValidity(length), shuffled(length)];
  const places = new Uint32Array(length);
  for (let place = 0; place < length; place++) places[rows[place] as number] = place;
  const byKey = withNullsLast(keys, validity);
  return {
    ours: (sorter) => sorter.argsort(keys, { validity, rows }),
    isRight: orderCheck(
      length,
      length,
      (a, b) => byKey(a, b) || (places[a] as number) - (places[b] as number),
    ),
  };
}

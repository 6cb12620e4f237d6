// The calls on several columns, and on objects.

import { classOf, refuse } from '../arguments.js';
import { copy, gather, gatherItems, giveBack, type Rows } from '../columns/arrays.js';
import { type Codes, codesOf } from '../columns/codes.js';
import { KeptColumn } from '../columns/kept.js';
import { narrow, type Ordered } from '../columns/page.js';
import { type Key, PlainColumn } from '../columns/plain.js';
import { checkLength, checkRowCount } from '../columns/source.js';
import { engine, type Task } from '../task.js';
import { type Call, checkRows, isColumn, open, takeRows } from './open.js';
import { type Fields, readCount, readFields, readingOf } from './options.js';

/** What the engine finds of runs that tie. Only `count` of the entries are in use. */
export interface Runs {
  count: [number];
  offsets: Uint32Array;
  firsts: Uint32Array;
}

/** With fewer of a table's rows than one in this many, reading just those beats passing it whole. */
export const SPARSE = 8;

function checkNotEmpty(name: string, list: unknown[]): void {
  if (list.length === 0) throw new RangeError(`${name} is empty, but must have at least one entry`);
}

function openColumns({ first: columns, keeper }: Call): Ordered[] {
  if (!Array.isArray(columns)) refuse('columns', columns, 'an Array of columns');
  checkNotEmpty('columns', columns);
  let length: number | undefined;
  return Array.from(columns, (given, at) => {
    const name = `columns[${at}]`;
    const isBare = classOf(given) !== 'Object' || isColumn(given);
    const known = 'keys validity descending nan zeros dtype nulls collator';
    const fields = isBare ? { keys: given } : readFields(name, given, known);
    const reading = readingOf(fields);
    const source = open(isBare ? name : `${name}.keys`, fields.keys, reading, keeper);
    length ??= source.length;
    checkLength(name, source.length, 'columns[0]', length);
    return { source, reading };
  });
}

function* codesOfAll(columns: Ordered[], rows: Rows): Task<Codes[]> {
  const all = [];
  for (const { source, reading } of columns) {
    const { descending, zeros } = reading;
    const bits = source instanceof KeptColumn ? source.bits : undefined;
    all.push({ descending, zeros, ...(yield* codesOf(source, rows, reading)), ...bits });
    yield;
  }
  return all;
}

/** The engine's call on kept columns as they lie on the GPU, if that is the side to take. */
function* onKept<T>(
  { keeper }: Call,
  name: string,
  columns: Ordered[],
  rows: Rows,
  options: Fields,
) {
  const isLodged = ({ source }: Ordered) =>
    source instanceof KeptColumn &&
    source.hasRanks &&
    (!rows || SPARSE * rows.length >= source.length);
  if (!keeper || !columns.every(isLodged)) return undefined;
  const args = [yield* codesOfAll(columns, undefined), { ...options, rows }] as const;
  return keeper().warm(name, ...args, undefined) ? yield* engine<T>(name, ...args) : undefined;
}

function order(call: Call, columns: Ordered[]): Task<Uint32Array> {
  const [rows, options] = takeRows(call.options);
  const { length } = (columns[0] as Ordered).source;
  const count = rows?.length ?? length;
  const skip = Math.min(readCount('skip', options.skip, 0), count);
  const limit = Math.min(readCount('limit', options.limit, Infinity), count - skip);
  return (function* () {
    const found = yield* onKept<Uint32Array>(call, 'argsortBy', columns, rows, options);
    if (found) return found;
    yield* checkRows(rows, length);
    const page = yield* narrow(columns, { rows, skip }, limit);
    const codes = yield* codesOfAll(columns, page.rows);
    const places = yield* engine<Uint32Array>('argsortBy', codes, {
      ...options,
      skip: page.skip,
      limit,
    });
    for (const { keys } of codes) giveBack(keys);
    return page.rows ? yield* gather(page.rows, places) : places;
  })();
}

export const argsortBy = (call: Call): Task<unknown> => order(call, openColumns(call));

export function sortBy(call: Call): Task<unknown> {
  const { first: items, second: by } = call;
  if (!Array.isArray(items)) {
    refuse('items', items, "a plain array: give a table's columns to argsortBy");
  }
  checkRowCount('items', items.length);
  const keys = Array.isArray(by) ? by : [by];
  checkNotEmpty('by', keys);
  const chosen = call.options.rows as Rows;
  const areFew = chosen && SPARSE * chosen.length < items.length;
  const columns = Array.from(keys, (given, at) => {
    const [name, isBare] = [keys === by ? `by[${at}]` : 'by', classOf(given) !== 'Object'];
    const fields = isBare
      ? { key: given }
      : readFields(name, given, 'key descending nulls collator');
    if (!['string', 'number', 'symbol', 'function'].includes(typeof fields.key)) {
      refuse(isBare ? name : `${name}.key`, fields.key, 'a property name or a function');
    }
    const reading = readingOf(fields);
    return { source: new PlainColumn('items', items, reading, fields.key as Key, areFew), reading };
  });
  const rows = order(call, columns);
  return (function* () {
    return yield* gatherItems(items, yield* rows);
  })();
}

export function groupBy(call: Call): Task<unknown> {
  const [columns, [given, options]] = [openColumns(call), takeRows(call.options)];
  type Found = Runs & { rows: Uint32Array };
  return (function* () {
    let found = yield* onKept<Found>(call, 'groupBy', columns, given, options);
    const among = found ? undefined : given;
    yield* checkRows(among, (columns[0] as Ordered).source.length);
    found ??= yield* engine<Found>('groupBy', yield* codesOfAll(columns, given), options);
    const [count] = found.count;
    let [rows, firsts] = [found.rows, found.firsts.subarray(0, count)];
    if (among) [rows, firsts] = [yield* gather(among, rows), yield* gather(among, firsts)];
    const keys = [];
    for (const { source } of columns) keys.push(yield* source.elements(firsts));
    return { rows, offsets: yield* copy(found.offsets.subarray(0, count + 1)), keys };
  })();
}

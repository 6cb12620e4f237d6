// Every call: whether it goes straight to the engine, and if not, how its columns are opened.

import { asNow, classOf, copyFields, type Fields, refuse } from '../arguments.js';
import { checkPlainLength, isTyped } from '../columns/arrays.js';
import { checkKey, checkRowCount, listOf, open } from '../columns/open.js';
import { PlainReader } from '../columns/plain.js';
import type { Reader } from '../columns/reader.js';
import type { Task } from '../task.js';
import { type Call, type Opened, openKeys, openTable, recordOf } from './call.js';
import * as results from './results.js';
import { openSearch, searchsorted } from './search.js';

interface Operation {
  /** How many arguments come before the options. */
  operands: number;
  /** Whether the engine takes these arguments as they are. */
  isPlain?(args: unknown[], options: Fields): boolean;
  open(operands: unknown[], options: Fields): Opened;
  run(call: Call): Task<unknown>;
  /** The fields of its result, if `out` has several. */
  fields?: string[];
}

/** As in `src/columns/buffer.rs`. */
const SPARSE = 8;

function arePlainKeys([keys]: unknown[], { validity, rows, groups }: Fields): boolean {
  return isTyped(keys) && validity === undefined && rows === undefined && groups === undefined;
}

function isPlainTable([columns]: unknown[], { rows }: Fields): boolean {
  const isPlain = (column: Fields | undefined) => {
    const keys = isTyped(column) ? column : column?.validity === undefined && column?.keys;
    return isTyped(keys) && (!isTyped(rows) || SPARSE * rows.length >= keys.length);
  };
  return Array.isArray(columns) && columns.every(isPlain);
}

function openPairs([keys, values]: unknown[], options: Fields): Opened {
  const reader = open('keys', keys, options);
  if (!isTyped(values) && !Array.isArray(values))
    refuse('values', values, 'a typed or plain array');
  const moved = open('values', values, {});
  return { args: [reader, moved, options], readers: [reader], sources: [reader, moved] };
}

function openColumns([columns]: unknown[], options: Fields): Opened {
  const [records, readers] = openTable(columns);
  return { args: [records, options], readers, sources: readers };
}

function openUpdate([order, columns, changed]: unknown[], options: Fields): Opened {
  const [records, readers] = openTable(columns);
  const args = [asNow(order), records, asNow(changed), options];
  return { args, readers, sources: [], size: readers[0]?.length ?? 0 };
}

function openItems([given, by]: unknown[], options: Fields): Opened {
  const [items, keys] = [listOf(given), Array.isArray(by) ? by : [by]];
  checkRowCount('items', items.length);
  if (keys.length === 0) throw new RangeError('by is empty, but must have at least one key');
  const records = Array.from(keys, (key) => recordOf(key, 'key'));
  const readers = records.map((record, at) => {
    const { key } = record;
    checkKey(`${keys === by ? `by[${at}]` : 'by'}${key === keys[at] ? '' : '.key'}`, key);
    record.key = new PlainReader('items', items, record, key, at > 0);
    return record.key as Reader;
  });
  return { args: [records, options], readers, sources: [new PlainReader('items', items, {})] };
}

const ON_KEYS = { operands: 1, isPlain: arePlainKeys, open: openKeys };
const ON_TWO = { ...ON_KEYS, operands: 2 };
const INDEXED = { run: results.indexed, fields: ['values', 'indices'] };

const OPERATIONS = {
  sort: { ...ON_KEYS, run: results.elements },
  argsort: { ...ON_KEYS, run: results.indices },
  sortWithIndices: { ...ON_KEYS, ...INDEXED },
  sortByKey: {
    operands: 2,
    isPlain: (args, options) => isTyped(args[1]) && arePlainKeys(args, options),
    open: openPairs,
    run: results.pairs,
    fields: ['keys', 'values'],
  },
  partition: { ...ON_TWO, run: results.elements },
  argpartition: { ...ON_TWO, run: results.indices },
  topk: { ...ON_TWO, ...INDEXED },
  quantiles: {
    ...ON_TWO,
    open: ([keys, qs], options) => openKeys([keys, asNow(qs)], options),
    run: results.quantiles,
  },
  rank: { ...ON_KEYS, run: results.firstFound },
  unique: { operands: 1, open: openKeys, run: results.distinct },
  searchsorted: { operands: 2, open: openSearch, run: searchsorted },
  argsortBy: { operands: 1, isPlain: isPlainTable, open: openColumns, run: results.indices },
  updateOrder: { operands: 3, open: openUpdate, run: results.firstFound },
  sortBy: { operands: 2, open: openItems, run: results.elements },
  groupBy: { operands: 1, open: openColumns, run: results.groups },
  keep: {
    operands: 1,
    open: (column, options) => openKeys(column, options, 'column'),
    run: results.kept,
  },
} satisfies Record<string, Operation>;

export type CallName = keyof typeof OPERATIONS;
export const CALL_NAMES = Object.keys(OPERATIONS) as CallName[];

const NO_OPTIONS = {};

/** Reads a call's arguments. Returns nothing for one that is the engine's alone. */
export function callOf(name: CallName, args: unknown[]): Call | undefined {
  const { operands: count, isPlain, open }: Operation = OPERATIONS[name];
  if (args.length > count + 1 && args.slice(count + 1).some((arg) => arg !== undefined)) {
    throw new TypeError(`${name} got an extra argument: it takes ${count + 1}, options last`);
  }
  const given = args[count];
  if (isPlain?.(args, (given ?? NO_OPTIONS) as Fields)) return undefined;
  const options = (given === undefined ? NO_OPTIONS : copyFields(given)) as Fields;
  const operands =
    count > 2 ? [args[0], args[1], args[2]] : count > 1 ? [args[0], args[1]] : [args[0]];
  const { args: opened, readers, sources, size } = open(operands, options ?? NO_OPTIONS);
  // The engine says what is wrong with options that are no object.
  opened[opened.length - 1] = given === undefined ? undefined : options;
  const rows = ((options?.groups as Fields | undefined) ?? options)?.rows;
  const length = size ?? (isTyped(rows) ? rows.length : (readers[0]?.length ?? 0));
  return {
    name,
    operands,
    args: opened,
    options: options ?? NO_OPTIONS,
    readers,
    sources,
    size: length,
    mayShortcut: true,
  };
}

/** Whether there is anything in its arguments that the engine could refuse, which costs a tiny call dear. */
export function needsCheck({ name, args, options }: Call): boolean {
  const isSimple = (record: Fields, field?: string) => {
    for (const key in record) {
      if (key !== field && !(key === 'descending' && typeof record[key] === 'boolean'))
        return false;
    }
    return Object.getOwnPropertyNames(record).length === Object.keys(record).length;
  };
  if (name === 'sortBy')
    return args[1] !== undefined || !(args[0] as Fields[]).every((key) => isSimple(key, 'key'));
  if (name === 'searchsorted') return args[2] !== undefined;
  return (
    !(name === 'sort' || name === 'argsort') ||
    (args[1] !== undefined &&
      (args[1] !== options || classOf(options) !== 'Object' || !isSimple(options)))
  );
}

/** Does a call that has been checked. */
export function* run(call: Call): Task<unknown> {
  const { name, readers, sources, options } = call;
  const operation: Operation = OPERATIONS[name as CallName];
  if (
    (operation.run === results.elements || name === 'sortWithIndices' || name === 'sortByKey') &&
    sources.some((it) => !it.typed)
  ) {
    checkPlainLength(Math.min(call.size, (options.limit as number | undefined) ?? Infinity));
  }
  for (const reader of readers)
    if (reader.prepare) yield* reader.prepare(options.rows as Uint32Array | undefined);
  return yield* operation.run(call);
}

export const fieldsOf = (name: string): string[] | undefined =>
  (OPERATIONS[name as CallName] as Operation).fields;

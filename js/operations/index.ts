// Every call: whether it goes straight to the engine, and if not, how it is opened, found and built.

import { asNow, copyFields, type Fields } from '../arguments.js';
import type { KeptColumn } from '../column-types.js';
import { checkPlainLength, isTyped } from '../columns/arrays.js';
import type { Task } from '../task.js';
import { type Call, type Found, find } from './call.js';
import { keep, quantiles } from './kept.js';
import {
  type Opened,
  openColumns,
  openItems,
  openKeys,
  openPairs,
  openTopk,
  openUpdate,
} from './open.js';
import * as results from './results.js';
import { openSearch, searchsorted } from './search.js';
import * as shortcuts from './shortcuts.js';

interface Operation {
  /** How many arguments come before the options. */
  operands: number;
  /** Whether the engine takes these arguments as they are. */
  isPlain?(args: unknown[], options: Fields): boolean;
  open(operands: unknown[], options: Fields): Opened;
  /** What the engine finds, or a shortcut to the same. */
  find(call: Call): Task<unknown[]>;
  /** Unless that is the first thing found. */
  result?(call: Call, found: Found): Task<unknown>;
  /** Whether the result has an element for each row. */
  givesAll?: true;
  /** Its most common options, which `checkUnlessSimple` knows. */
  common?: string[];
  /** The fields of its result, if `out` has several. */
  fields?: string[];
  /** Whether it counts in a sorter's stats only if it reaches the sorter. */
  isUncounted?: true;
  /** Frees a result that its caller will never get. */
  discard?(result: unknown): void;
}

/** As in `core/src/columns/buffer.rs`. */
const SPARSE = 8;

function arePlainKeys([keys]: unknown[], { validity, rows, groups }: Fields): boolean {
  return isTyped(keys) && validity === undefined && rows === undefined && groups === undefined;
}

/** A page is sooner found by a pass over its first column. */
function isPlainTable([columns]: unknown[], { rows, limit, backend }: Fields): boolean {
  const isPlain = (column: Fields | undefined) => {
    const keys = isTyped(column) ? column : column?.validity === undefined && column?.keys;
    return isTyped(keys) && (!isTyped(rows) || SPARSE * rows.length >= keys.length);
  };
  return (
    (limit === undefined || backend === 'gpu') && Array.isArray(columns) && columns.every(isPlain)
  );
}

const ON_KEYS = { operands: 1, isPlain: arePlainKeys, open: openKeys, common: ['descending'] };
const ON_TWO = { ...ON_KEYS, operands: 2 };
const SORTING = { ...ON_KEYS, find: shortcuts.ordered };
const SPLITTING = { ...ON_TWO, find: shortcuts.partitioned };
const ELEMENTS = { result: results.elements, givesAll: true } as const;
const INDEXED = { result: results.indexed, fields: ['values', 'indices'] };
const PAGED = { find: shortcuts.ordered, common: ['limit'] };

const OPERATIONS = {
  sort: { ...SORTING, ...ELEMENTS },
  argsort: SORTING,
  sortWithIndices: { ...SORTING, ...INDEXED, givesAll: true },
  sortByKey: {
    ...SORTING,
    operands: 2,
    isPlain: (args, options) => isTyped(args[1]) && arePlainKeys(args, options),
    open: openPairs,
    result: results.pairs,
    givesAll: true,
    fields: ['keys', 'values'],
  },
  partition: { ...SPLITTING, ...ELEMENTS },
  argpartition: SPLITTING,
  topk: { ...ON_TWO, ...INDEXED, open: openTopk, find: shortcuts.best, common: ['largest'] },
  quantiles: {
    ...ON_TWO,
    open: ([keys, qs], options) => openKeys([keys, asNow(qs)], options),
    find: quantiles,
  },
  rank: { ...ON_KEYS, find: shortcuts.ranked },
  unique: { ...ON_KEYS, isPlain: () => false, find: shortcuts.counted, result: results.distinct },
  searchsorted: {
    operands: 2,
    open: openSearch,
    find: searchsorted,
    common: ['descending', 'rows', 'side'],
    isUncounted: true,
  },
  argsortBy: { operands: 1, isPlain: isPlainTable, open: openColumns, ...PAGED },
  updateOrder: { operands: 3, open: openUpdate, find },
  sortBy: { operands: 2, open: openItems, ...PAGED, ...ELEMENTS },
  groupBy: { operands: 1, open: openColumns, find: shortcuts.grouped, result: results.groups },
  keep: {
    operands: 1,
    open: (column, options) => openKeys(column, options, 'column'),
    find: keep,
    isUncounted: true,
    discard: (column: KeptColumn) => column.destroy(),
  },
} satisfies Record<string, Operation>;

export type CallName = keyof typeof OPERATIONS;
export const CALL_NAMES = Object.keys(OPERATIONS) as CallName[];
export const operationOf = (name: string): Operation => OPERATIONS[name as CallName];

/** A call on more rows is checked before any is read, and may pause. */
export const SMALL = 1000;
const NO_OPTIONS = {};

type Check = (name: string, args: unknown[]) => void;

/** Reads a call's arguments. Returns nothing for one that is the engine's alone. */
export function callOf(name: CallName, given: unknown[], check: Check): Call | undefined {
  const { operands: count, isPlain, open, common = [] } = operationOf(name);
  if (given.length > count + 1 && given.slice(count + 1).some((arg) => arg !== undefined)) {
    throw new TypeError(`${name} got an extra argument: it takes ${count + 1}, options last`);
  }
  if (isPlain?.(given, (given[count] ?? NO_OPTIONS) as Fields)) return undefined;
  const copied = given[count] === undefined ? undefined : copyFields(given[count]);
  const options = (copied ?? NO_OPTIONS) as Fields;
  given.length = count;
  const { args, readers, sources, size } = open(given, options);
  // The engine says what is wrong with options that are no object.
  args.push(copied);
  const rows = ((options.groups as Fields | undefined) ?? options).rows;
  let isChecked = false;
  return {
    name,
    operands: given,
    args,
    options,
    readers,
    sources,
    size: size ?? (isTyped(rows) ? rows.length : (readers[0]?.length ?? 0)),
    mayShortcut: true,
    common,
    check() {
      if (!isChecked) check(name, args);
      isChecked = true;
    },
  };
}

export function* run(call: Call): Task<unknown> {
  const { name, readers, sources, options, size } = call;
  const { find, result, givesAll } = operationOf(name);
  if (size > SMALL || readers.length === 0) call.check();
  if (size > SMALL && givesAll && sources.some(({ typed }) => !typed))
    checkPlainLength(Math.min(size, (options.limit as number | undefined) ?? Infinity));
  const rows = isTyped(options.rows) ? (options.rows as Uint32Array) : undefined;
  for (const reader of readers) if (reader.prepare) yield* reader.prepare(rows);
  const found = (yield* find(call)) as Found;
  return result ? yield* result(call, found) : results.first(found);
}

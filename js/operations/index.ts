// Every call, and whether it goes straight to the engine or reads its columns here first.

import { isTyped } from '../columns/arrays.js';
import type { Keeper } from '../columns/kept.js';
import type { Task } from '../task.js';
import { arrange, keep, quantiles, rank, unique } from './column.js';
import type { Call } from './open.js';
import { type Fields, readFields } from './options.js';
import { readOut, writeOut } from './out.js';
import { searchsorted } from './search.js';
import { argsortBy, groupBy, SPARSE, sortBy } from './table.js';

interface Operation {
  /** Reads the arguments at once, and returns the work. */
  start(call: Call): Task<unknown>;
  /** How many arguments come before the options. */
  operands: number;
  options: string;
  /** Whether the engine takes these arguments as they are. */
  isDirect?(first: unknown, second: unknown, options: Fields): boolean;
  /** The fields of its result, if that has several. */
  fields?: string;
}

function areBareKeys(keys: unknown, _: unknown, options: Fields): boolean {
  return (
    isTyped(keys) &&
    options.validity === undefined &&
    options.nulls === undefined &&
    options.collator === undefined &&
    options.rows === undefined &&
    options.groups === undefined
  );
}

function isBareTable(columns: unknown, _: unknown, { rows }: Fields): boolean {
  const isBare = (column: Fields | undefined) => {
    const keys = isTyped(column) ? column : column?.collator === undefined && column?.keys;
    return isTyped(keys) && (!isTyped(rows) || SPARSE * rows.length >= keys.length);
  };
  return Array.isArray(columns) && columns.every(isBare);
}

const ROWS = 'shape axis offsets validity rows groups dtype backend signal out';
const ORDER = 'descending nan zeros nulls collator';
const SORT: Operation = {
  start: arrange,
  operands: 1,
  options: `${ROWS} ${ORDER} keyBits algorithm`,
  isDirect: areBareKeys,
};
const PARTITION = { ...SORT, operands: 2, options: `${ROWS} ${ORDER}` };

const OPERATIONS = {
  sort: SORT,
  argsort: SORT,
  sortWithIndices: { ...SORT, fields: 'values indices' },
  sortByKey: {
    ...SORT,
    operands: 2,
    fields: 'keys values',
    isDirect: (keys, values, options) => isTyped(values) && areBareKeys(keys, values, options),
  },
  partition: PARTITION,
  argpartition: PARTITION,
  topk: {
    ...PARTITION,
    options: `${ROWS} largest sorted nan zeros collator`,
    fields: 'values indices',
  },
  quantiles: { ...PARTITION, start: quantiles, options: ROWS },
  rank: { ...SORT, start: rank, options: `${ROWS} ties descending zeros collator` },
  unique: { start: unique, operands: 1, options: `${ORDER} validity rows dtype backend signal` },
  searchsorted: {
    start: searchsorted,
    operands: 2,
    options: `side ${ORDER} validity rows dtype backend signal out`,
  },
  argsortBy: {
    start: argsortBy,
    operands: 1,
    options: 'backend rows skip limit signal out',
    isDirect: isBareTable,
  },
  sortBy: { start: sortBy, operands: 2, options: 'backend rows skip limit signal' },
  groupBy: { start: groupBy, operands: 1, options: 'backend rows signal' },
  keep: { start: keep, operands: 1, options: 'validity collator dtype signal' },
} satisfies Record<string, Operation>;

export type CallName = keyof typeof OPERATIONS;
export const CALL_NAMES = Object.keys(OPERATIONS) as CallName[];

/** A call that reads its columns here. */
export interface Work {
  options: Fields;
  task: Task<unknown>;
  /** With `out`: writes the result there, and gives what the call returns. Nothing may stop it. */
  deliver?(result: unknown): Task<unknown>;
}

const NO_OPTIONS = {};

/** Returns nothing for a call that is the engine's alone. */
export function workOf(name: CallName, args: unknown[], keeper?: () => Keeper): Work | undefined {
  const { start, operands, options: known, isDirect, fields }: Operation = OPERATIONS[name];
  if (args.length > operands + 1 && args.slice(operands + 1).some((arg) => arg !== undefined)) {
    throw new TypeError(`${name} got an extra argument: it takes ${operands + 1}, options last`);
  }
  const first = args[0];
  const second = args[1];
  if (isDirect?.(first, second, (args[operands] ?? NO_OPTIONS) as Fields)) return undefined;
  const { out, ...options } = readFields('options', args[operands], known);
  const task = start({ name, first, second, options, keeper });
  if (out === undefined) return { options, task };
  const arrays = readOut(out, fields);
  function* deliver(result: unknown) {
    yield* writeOut(arrays, result);
    return out;
  }
  return { options, task, deliver };
}

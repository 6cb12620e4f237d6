// A call on columns, from its arguments to what the engine finds.

import { classOf, type Fields } from '../arguments.js';
import type { RowNumbers } from '../columns/arrays.js';
import type { Reader } from '../columns/reader.js';
import { type Arguments, type Link, runOnColumns } from '../instances.js';
import type { Task } from '../task.js';

/** A call whose arguments have been read, and not yet checked. */
export interface Call {
  name: string;
  /** As the caller gave them. */
  operands: unknown[];
  /** As the engine takes them, with a reader in the place of each column. */
  args: Arguments;
  options: Fields;
  readers: Reader[];
  /** What the result takes its elements from. */
  sources: Reader[];
  /** About how many rows it works on. */
  size: number;
  /** The way to its sorter, unless it runs on the CPU at once. */
  link?: Link & { register(reader: Reader): void };
  /** Whether it may leave the engine out, as it may unless the GPU must run it. */
  mayShortcut: boolean;
  /** Has the engine check the arguments, unless it has done so. It does in any case when it begins. */
  check(): void;
  /** The options that `checkUnlessSimple` may pass by itself. */
  common: string[];
}

/** Arrays of row numbers, ranks or quantiles, as each operation in `src/ops` lists them. */
export type Found = RowNumbers[];

export function find(call: Call): Task<Found> {
  return runOnColumns(call.name, call.args, call.size, call.link) as Task<Found>;
}

const isCount = (value: unknown, most = Infinity) =>
  Number.isInteger(value) && (value as number) >= 0 && (value as number) <= most;

/** Values that are surely right for the common options that are no flags. */
const IS_RIGHT: Record<string, (value: unknown) => boolean> = {
  limit: isCount,
  side: (value) => value === 'left' || value === 'right',
  rows: (value) => value instanceof Uint32Array && isCount(value.length - 1, 2 ** 26),
};

/** Whether it holds nothing but `column`, and such options of these names. */
function hasOnly(record: Fields, names: string[], column?: Reader): boolean {
  for (const name of Object.getOwnPropertyNames(record)) {
    const value = record[name];
    if (column && value === column) continue;
    if (!names.includes(name) || !(IS_RIGHT[name]?.(value) ?? typeof value === 'boolean'))
      return false;
  }
  return true;
}

/**
 * For work that leaves the engine out. Its check would be most of a tiny call, so the most common
 * arguments go without.
 */
export function checkUnlessSimple({ args, readers, common, check }: Call): void {
  const [[first, second], { length }, options] = [args, readers[0] as Reader, args.at(-1)];
  const isSimpleColumn = (record: Fields, at: number) =>
    readers[at]?.length === length && hasOnly(record, ['descending'], readers[at]);
  const isSimple =
    (options === undefined ||
      (classOf(options) === 'Object' && hasOnly(options as Fields, common))) &&
    (args.length < 3 || readers.includes(second as Reader) || isCount(second, length - 1)) &&
    (!Array.isArray(first) || first.every(isSimpleColumn));
  if (!isSimple) check();
}

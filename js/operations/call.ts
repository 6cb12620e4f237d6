// A call on columns, from its arguments to what the engine finds.

import { classOf, copyFields, type Fields, refuse } from '../arguments.js';
import { isColumn, open } from '../columns/open.js';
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
}

/** What an operation's `open` makes of the operands. */
export type Opened = Pick<Call, 'args' | 'readers' | 'sources'> & { size?: number };

export function find(call: Call): Task<Uint32Array[]> {
  return runOnColumns(call.name, call.args, call.size, call.link) as Task<Uint32Array[]>;
}

/** For a call whose first operand is one column, and whose options say how to read it. */
export function openKeys([keys, ...others]: unknown[], options: Fields, name = 'keys'): Opened {
  const reader = open(name, keys, options);
  return { args: [reader, ...others, options], readers: [reader], sources: [reader] };
}

/** A copy of a record of options, or one made of what stands for its `field` alone. */
export function recordOf(given: unknown, field: string): Fields {
  return classOf(given) !== 'Object' || isColumn(given)
    ? { [field]: given }
    : (copyFields(given) as Fields);
}

/** Returns the records for the engine, and their readers. */
export function openTable(columns: unknown): [Fields[], Reader[]] {
  if (!Array.isArray(columns)) refuse('columns', columns, 'an Array of columns');
  const records = Array.from(columns, (given) => recordOf(given, 'keys'));
  const readers = records.map((record, at) => {
    const name = record.keys === columns[at] ? `columns[${at}]` : `columns[${at}].keys`;
    record.keys = open(name, record.keys, record);
    return record.keys as Reader;
  });
  return [records, readers];
}

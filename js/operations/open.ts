// Puts a reader in the place of each column among a call's operands.

import { asNow, classOf, copyFields, type Fields, refuse } from '../arguments.js';
import { isTyped } from '../columns/arrays.js';
import { checkKey, checkRowCount, isColumn, listOf, open } from '../columns/open.js';
import { PlainReader } from '../columns/plain.js';
import type { Reader } from '../columns/reader.js';
import type { Call } from './call.js';

/** The options are put after the operands in `args`. */
export type Opened = Pick<Call, 'args' | 'readers' | 'sources'> & { size?: number };

/** For a call whose first operand is one column, and whose options say how to read it. */
export function openKeys([keys, ...others]: unknown[], options: Fields, name = 'keys'): Opened {
  const reader = open(name, keys, options);
  return { args: [reader, ...others], readers: [reader], sources: [reader] };
}

/** A copy of a record of options, or one made of what stands for its `field` alone. */
function recordOf(list: string, given: unknown, field: 'key' | 'keys'): Fields {
  if (classOf(given) !== 'Object' || isColumn(given)) return { [field]: given };
  const [record, other] = [copyFields(given) as Fields, field === 'key' ? 'keys' : 'key'];
  if (record[field] === undefined && record[other] !== undefined)
    throw new TypeError(`${list} has { ${other} }, but takes { ${field} }`);
  return record;
}

/** Returns the records for the engine, and their readers. */
function openTable(columns: unknown): [Fields[], Reader[]] {
  if (!Array.isArray(columns))
    refuse('columns', columns, "an Array of columns, as in [column] or [table.getChild('name')]");
  const records = Array.from(columns, (given) => recordOf('columns', given, 'keys'));
  const readers = records.map((record, at) => {
    const name = record.keys === columns[at] ? `columns[${at}]` : `columns[${at}].keys`;
    if (record.keys === undefined && columns[at] !== undefined)
      refuse(
        `columns[${at}]`,
        columns[at],
        "a column or { keys }: for objects, give [columnOf(items, 'name')]",
      );
    record.keys = open(name, record.keys, record);
    return record.keys as Reader;
  });
  return [records, readers];
}

export function openPairs([keys, values]: unknown[], options: Fields): Opened {
  const reader = open('keys', keys, options);
  if (!isTyped(values) && !Array.isArray(values))
    refuse('values', values, 'a typed or plain array');
  const moved = open('values', values, {});
  return { args: [reader, moved], readers: [reader], sources: [reader, moved] };
}

export function openColumns([columns]: unknown[]): Opened {
  const [records, readers] = openTable(columns);
  return { args: [records], readers, sources: readers };
}

export function openUpdate([order, columns, changed]: unknown[]): Opened {
  const [records, readers] = openTable(columns);
  const rows = classOf(changed) === 'Set' ? [...(changed as Set<unknown>)] : asNow(changed);
  const args = [asNow(order), records, rows];
  return { args, readers, sources: [], size: readers[0]?.length ?? 0 };
}

export function openItems([given, by]: unknown[]): Opened {
  const [items, keys] = [listOf(given), Array.isArray(by) ? by : [by]];
  checkRowCount('items', items.length);
  if (keys.length === 0) throw new RangeError('by is empty, but must have at least one key');
  const records = Array.from(keys, (key) => recordOf('by', key, 'key'));
  const readers = records.map((record, at) => {
    const { key } = record;
    checkKey(`${keys === by ? `by[${at}]` : 'by'}${key === keys[at] ? '' : '.key'}`, key);
    record.key = new PlainReader('items', items, record, key, at > 0);
    return record.key as Reader;
  });
  return { args: [records], readers, sources: [new PlainReader('items', items, {})] };
}

export function openTopk(operands: unknown[], options: Fields): Opened {
  const { nan, zeros, dtype, validity, collator, largest } = options;
  return openKeys(operands, {
    nan,
    zeros,
    dtype,
    validity,
    collator,
    descending: largest !== false,
  });
}

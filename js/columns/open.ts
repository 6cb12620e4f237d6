// Finds out what kind of column an argument is.

import { classOf, refuse, show } from '../arguments.js';
import { checkAttached, isTyped } from './arrays.js';
import { chunksOf, isVector } from './arrow/chunks.js';
import { DictionaryReader } from './arrow/dictionary.js';
import { DICTIONARY, kindOfType } from './arrow/types.js';
import { VectorReader } from './arrow/vector.js';
import { isKept, openKept } from './kept.js';
import { type Key, PlainReader } from './plain.js';
import type { ColumnOptions, Reader } from './reader.js';
import { TypedReader } from './typed.js';

const MOST_ROWS = 2 ** 27;
/** Registered, so that every entry takes the columns of every other. */
const ITEMS_AND_KEY = /* @__PURE__ */ Symbol.for('wgsort.columnOf');
type OfItems = { [ITEMS_AND_KEY]?: () => [unknown[], Key] };

export function checkKey(name: string, key: unknown): asserts key is Key {
  if (typeof key === 'function' && key.length > 1) {
    throw new TypeError(
      `${name} takes ${key.length} parameters, so it looks like a comparator. A key function gets one item and ` +
        'returns its key, as in (item) => item.size. To reverse it, give { key, descending: true }',
    );
  }
  if (
    typeof key === 'string' ||
    typeof key === 'function' ||
    typeof key === 'number' ||
    typeof key === 'symbol'
  )
    return;
  refuse(
    name,
    key,
    `a property name or a function${key === undefined ? ': sort takes values that are their own keys' : ''}`,
  );
}

export function columnOf(items: unknown, key: unknown): object {
  if (!Array.isArray(items)) refuse('items', items, 'a plain array');
  checkKey('key', key);
  // A function, which the stores of UI frameworks leave as it is.
  return {
    [ITEMS_AND_KEY]: () => [items, key],
    get length() {
      return items.length;
    },
  };
}

/** Arrow JS's decimal is a typed array too, but stands for one number. */
const isTypedColumn = (value: unknown) => isTyped(value) && !(Symbol.for('isArrowBigNum') in value);

export function isColumn(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return (
    isTypedColumn(value) ||
    Array.isArray(value) ||
    ITEMS_AND_KEY in value ||
    isKept(value) ||
    isVector(value)
  );
}

function readerOf(name: string, column: unknown, options: ColumnOptions): Reader {
  if (Array.isArray(column)) return new PlainReader(name, column, options);
  if (isTyped(column)) {
    checkAttached(name, column);
    return new TypedReader(name, column, options);
  }
  if (isKept(column)) return openKept(name, column, options);
  if (isVector(column)) {
    kindOfType(name, column.type.dictionary ?? column.type);
    const Class = column.type.typeId === DICTIONARY ? DictionaryReader : VectorReader;
    return new Class(name, column.type, chunksOf(name, column), options);
  }
  const [items, key] = (column as OfItems | undefined)?.[ITEMS_AND_KEY]?.() ?? [];
  if (items) return new PlainReader('items', items, options, key);
  const isMemory = classOf(column).endsWith('ArrayBuffer');
  const others = isMemory
    ? ': view it, as in new Float32Array(buffer)'
    : ', a plain array, an Arrow vector or a kept column';
  return refuse(name, column, `a typed array${others}`);
}

export function checkRowCount(name: string, length: number): void {
  if (length > MOST_ROWS)
    throw new RangeError(`${name} has ${length} elements, but the limit is ${MOST_ROWS} (2^27)`);
}

export function open(name: string, column: unknown, options: ColumnOptions): Reader {
  const reader = readerOf(name, column, options);
  checkRowCount(name, reader.length);
  return reader;
}

/** The items of `sortBy`, as a plain array. */
export function listOf(items: unknown): readonly unknown[] {
  if (Array.isArray(items)) return items;
  const refuseAs = (wanted: string) => refuse('items', items, `a list of items: ${wanted}`);
  if (typeof items === 'string')
    refuseAs(`for its characters, pass [...${show(items.slice(0, 9))}]`);
  if (classOf(items) === 'Map') refuseAs('pass map.values(), or map.entries()');
  if ('schema' in Object(items) && 'getChild' in Object(items))
    refuseAs("give an Arrow table's columns to argsortBy");
  if (!(Symbol.iterator in Object(items))) refuseAs('a plain array, or any other iterable');
  return Array.from(items as Iterable<unknown>);
}

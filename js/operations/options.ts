// Checks the options of a call that reads columns. The engine checks those that it is passed.

import { classOf, refuse, show } from '../arguments.js';
import { isTyped } from '../columns/arrays.js';
import type { Reading } from '../columns/source.js';

export type Fields = Record<string, unknown>;

const CHOICES: Record<string, unknown[]> = {
  descending: [true, false],
  largest: [true, false],
  nan: ['largest', 'first', 'last'],
  zeros: ['equal', 'signed'],
  nulls: ['first', 'last'],
  side: ['left', 'right'],
  backend: ['auto', 'gpu', 'cpu'],
};
const CLASSES: Record<string, string> = { validity: 'Uint8Array', rows: 'Uint32Array' };
const METHODS: Record<string, [string, string]> = {
  collator: ['compare', 'an Intl.Collator'],
  signal: ['addEventListener', 'an AbortSignal'],
};

/** An empty array may be one that has lost its memory. */
export function checkAttached(name: string, array: unknown): void {
  try {
    if (isTyped(array) && array.length === 0) array.keys();
  } catch {
    throw new TypeError(`${name} is detached or out of bounds, but must hold its memory`);
  }
}

export function checkClass(name: string, value: unknown, wanted: string): void {
  if (!isTyped(value) || classOf(value) !== wanted) refuse(name, value, `a ${wanted}`);
  checkAttached(name, value);
}

function checkField(path: string, name: string, value: unknown): void {
  const [choices, kind, method] = [CHOICES[name], CLASSES[name], METHODS[name]];
  if (choices && !choices.includes(value)) refuse(path, value, choices.map(show).join(' or '));
  if (kind) checkClass(path, value, kind);
  if (method && typeof Object(value)[method[0]] !== 'function') refuse(path, value, method[1]);
}

/** A copy of the fields that are `known`, which are names with spaces between. Others are refused. */
export function readFields(name: string, given: unknown, known: string): Fields {
  if (given === undefined) return {};
  if (classOf(given) !== 'Object') {
    const hint = typeof given === 'function' ? ': comparators are not supported' : '';
    refuse(name, given, `an object of options${hint}`);
  }
  const [object, names] = [given as Fields, known.split(' ')];
  const odd = Object.keys(object).find((it) => object[it] !== undefined && !names.includes(it));
  if (odd !== undefined) {
    throw new TypeError(`${name}.${odd} is unknown here: the known names are ${names.join(', ')}`);
  }
  const fields: Fields = {};
  for (const field of names) {
    const value = object[field];
    if (value === undefined) continue;
    checkField(`${name}.${field}`, field, value);
    // Keys are an input, which is never copied.
    fields[field] = Array.isArray(value) && field !== 'keys' ? value.slice() : value;
  }
  return fields;
}

export function readingOf(fields: Fields): Reading {
  const { descending, nan, zeros, nulls, validity, collator, dtype, keyBits } = fields;
  return { descending, nan, zeros, nulls, validity, collator, dtype, keyBits } as Reading;
}

export function readCount(name: string, value: unknown, otherwise: number): number {
  if (value === undefined || value === otherwise) return otherwise;
  if (typeof value !== 'number') refuse(name, value, 'a number');
  if (Number.isInteger(value) && value >= 0) return value;
  throw new RangeError(`${name} is ${value}, but must be a whole number, 0 or more`);
}

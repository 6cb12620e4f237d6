// Arrow's types, by the ids that the format gives them.

import { BOOLEAN, BYTES, DATE, NUMBER, TEXT } from '../value.js';

export interface ArrowType {
  typeId: number;
  bitWidth?: number;
  precision?: number;
  scale?: number;
  unit?: number;
  dictionary?: ArrowType;
  byteWidth?: number;
  stride?: number;
  isOrdered?: boolean;
  ordered?: boolean;
}

export const DICTIONARY = -1;
export const NULL_TYPE = 1;
export const BOOL = 6;
export const DECIMAL = 7;
export const DATE_TYPE = 8;
export const TIMESTAMP = 10;

/** The types of each kind: Int, Float, Decimal, Time and Duration are numbers, and Null is of any. */
const KINDS = [
  [undefined, [NULL_TYPE]],
  [BOOLEAN, [BOOL]],
  [NUMBER, [2, 3, DECIMAL, 9, 18]],
  [DATE, [DATE_TYPE, TIMESTAMP]],
  [TEXT, [5, 20, 24]],
  [BYTES, [4, 15, 19, 23]],
] as const;

const UNORDERED: Record<number, string> = {
  11: 'Interval',
  13: 'Struct',
  14: 'Union',
  17: 'Map',
  22: 'RunEndEncoded',
};
const LISTS = [12, 16, 21, 25, 26];

/** The kind of a type's values. It throws if they have no order. */
export function kindOfType(name: string, { typeId }: ArrowType): number | undefined {
  const found = KINDS.find(([, ids]) => (ids as readonly number[]).includes(typeId));
  if (found) return found[0];
  throw new TypeError(
    `${name} has the Arrow type ${LISTS.includes(typeId) ? 'List' : (UNORDERED[typeId] ?? typeId)}, which has no order: ` +
      'pass a plain array of numbers or text, or one of its children if it has any',
  );
}

export const isView = ({ typeId }: ArrowType): boolean => typeId === 23 || typeId === 24;
export const hasOffsets = ({ typeId }: ArrowType): boolean =>
  typeId === 4 || typeId === 5 || typeId === 19 || typeId === 20;
export const isHalf = ({ typeId, precision }: ArrowType): boolean =>
  typeId === 3 && precision === 0;
export const isWideInstant = ({ typeId, unit }: ArrowType): boolean =>
  typeId === TIMESTAMP || (typeId === DATE_TYPE && unit === 1);
export const fixedWidthOf = (type: ArrowType): number | undefined =>
  type.typeId === 15 ? (type.byteWidth ?? type.stride) : undefined;

export const isScaled = ({ typeId }: ArrowType): boolean =>
  typeId === DECIMAL || typeId === DATE_TYPE || typeId === TIMESTAMP;

/** What a stored integer of such a type is multiplied and divided by, to give a decimal or milliseconds. */
export function scaleOf({ typeId, scale = 0, unit = 0 }: ArrowType): [bigint, bigint] {
  if (typeId === DATE_TYPE) return [unit ? 1n : 86_400_000n, 1n];
  const digits = typeId === DECIMAL ? scale : 3 * unit - 3;
  return digits < 0 ? [10n ** BigInt(-digits), 1n] : [1n, 10n ** BigInt(digits)];
}

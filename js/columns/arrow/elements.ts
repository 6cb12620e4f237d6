// What one row of an Arrow vector stands for.

import { halfOf } from '../typed.js';
import { Fraction } from '../value.js';
import {
  type ArrowType,
  BINARY_TYPES,
  BOOL,
  bitAt,
  bytesAt,
  type Chunk,
  DATE_TYPE,
  DECIMAL,
  decimalAt,
  FLOAT,
  NULL_TYPE,
  TEXT_TYPES,
  TIMESTAMP,
} from './chunks.js';

const DAY_MS = 86_400_000;

export const isInstant = ({ typeId }: ArrowType) => typeId === DATE_TYPE || typeId === TIMESTAMP;
export const isHalf = ({ typeId, precision }: ArrowType) => typeId === FLOAT && precision === 0;

/** The number nearest to `units / 10^scale`. A float's division would round twice. */
function scaled(units: bigint, scale: number): number {
  const rounded = Number(units);
  const roundsOnce = Number.isSafeInteger(rounded) && scale >= 0 && scale <= 22;
  return roundsOnce ? rounded / Number(`1e${scale}`) : Number(`${units}e${-scale}`);
}

/** Reads rows that are not null: as results hold them, or with `isExact` never rounded. */
export function elementReader(type: ArrowType, isExact?: boolean) {
  const { typeId, unit = 0 } = type;
  const number = (units: bigint, scale: number) => {
    if (!isExact) return scaled(units, scale);
    const power = 10n ** BigInt(Math.abs(scale));
    return scale > 0 ? new Fraction(units, power) : units * power;
  };
  // An Arrow library needs this class too, so it is there.
  const decoder = TEXT_TYPES.includes(typeId) && new TextDecoder('utf-8', { ignoreBOM: true });
  return (chunk: Chunk, at: number): unknown => {
    if (typeId === NULL_TYPE) return null;
    if (typeId === BOOL) return bitAt(chunk.values, chunk.firstBit + at) === 1;
    if (typeId === DECIMAL) return number(decimalAt(type, chunk, at), type.scale ?? 0);
    // A copy, since shared memory cannot be decoded, and a result must not change the column.
    if (decoder) return decoder.decode(bytesAt(type, chunk, at).slice());
    if (BINARY_TYPES.includes(typeId)) return new Uint8Array(bytesAt(type, chunk, at));
    const value = chunk.values[at];
    if (typeId === TIMESTAMP) return number(value as bigint, 3 * unit - 3);
    if (typeId === DATE_TYPE) return unit ? number(value as bigint, 0) : DAY_MS * (value as number);
    return isHalf(type) ? halfOf(value as number) : value;
  };
}

import { seededRandom } from '../../shared/random.ts';

/** Gives the key, between 0 and 1, at the fraction `t` of the way along the input. */
export type Pattern = (t: number, random: () => number) => number;

const snap = (value: number, levels: number) => (Math.floor(value * levels) + 1) / (levels + 1);

export const PATTERNS: [label: string, pattern: Pattern][] = [
  ['Many ties', (_, random) => snap(random(), 24)],
  ['Random', (_, random) => 0.02 + 0.98 * random()],
  ['Five values', (_, random) => snap(random(), 5)],
  ['Nearly sorted', (t, random) => snap(random() < 0.12 ? random() : t, 48)],
  ['Reversed', (t) => snap(0.999 - 0.999 * t, 48)],
  ['Waves', (t) => snap(0.5 + 0.49 * Math.sin(6 * Math.PI * t), 48)],
  ['All equal', () => 0.6],
];

export function makeKeys(pattern: Pattern, length: number): Float32Array {
  const random = seededRandom(length);
  return Float32Array.from({ length }, (_, i) => pattern(i / length, random));
}

// Seeded text. None needs surrogates, so `<` gives code point order.

import { randomCodes, shuffled, uniform } from '../../inputs.js';
import type { Text } from '../../measure.js';

const [GIVEN_NAMES, SURNAMES] = [2000, 50_000];

const pairs = (onsets: string, vowels: string) =>
  onsets.split(' ').flatMap((onset) => [...vowels].map((vowel) => onset + vowel));

const LATIN = pairs('b br c ch d f g h j k l m n p r s st t v w z', 'aeiou');
const ACCENTED = [...LATIN, 'né', 'mü', 'ña', 'rø', 'lá'];
const CYRILLIC = pairs('б в г д ж з к л м н п р с ст т ф х ч ш', 'аеиоуя');
const JAPANESE = [
  ...'佐藤鈴木高橋田中伊渡辺山本村小林加吉松井上清水森池石川前岡長野原太郎子美一健あいかきさとなのみゆり',
];

/** Distinct words of two syllables or more, in no order. */
export function words(count: number, syllables = ACCENTED): string[] {
  const base = syllables.length;
  return Array.from(shuffled(count), (number) => {
    let word = '';
    for (let rest = base + 7 * number; rest > 0; rest = Math.floor(rest / base)) {
      word += syllables[rest % base];
    }
    return word.charAt(0).toUpperCase() + word.slice(1);
  });
}

/** Distinct numbers under 10^8, with which the multiplier shares no factor. */
const distinctCodes = (length: number) => shuffled(length).map((at) => (at * 61_803_399) % 1e8);

/** A given name and a surname for each code, which sort as the codes do. */
function names(codes: Uint32Array, syllables: string[]): string[] {
  const [given, family] = [words(GIVEN_NAMES, syllables).sort(), words(SURNAMES, syllables).sort()];
  return Array.from(codes, (at) => `${given[Math.floor(at / SURNAMES)]} ${family[at % SURNAMES]}`);
}

function picker(count: number, seed: number) {
  const choices = words(count, LATIN).map((word) => word.toLowerCase());
  return (at: number) => choices[Math.floor(count * uniform(seed, at))];
}

const MAKERS: Record<Text, (length: number) => string[]> = {
  '10,000 texts'(length) {
    const choices = names(distinctCodes(10_000), ACCENTED);
    return Array.from(randomCodes(length, choices.length), (code) => choices[code] as string);
  },
  names: (length) => names(distinctCodes(length), ACCENTED),
  'sorted names': (length) => names(distinctCodes(length).sort(), ACCENTED),
  'Cyrillic names': (length) => names(distinctCodes(length), CYRILLIC),
  'Japanese names': (length) => names(distinctCodes(length), JAPANESE),
  URLs(length) {
    const [site, section, topic] = [picker(50, 1), picker(20, 2), picker(5000, 3)];
    return Array.from(
      distinctCodes(length),
      (id, at) => `https://www.${site(at)}.example/articles/${section(at)}/${topic(at)}?id=${id}`,
    );
  },
  'numbered files'(length) {
    const stem = picker(100, 1);
    return Array.from(shuffled(length), (number, at) => `${stem(at)}-${number}.jpg`);
  },
};

export const isText = (data?: string): data is Text => data !== undefined && data in MAKERS;

/** Parsed from JSON, as a page's would be: flat, and each a string of its own. */
export function randomText(text: Text, length: number): string[] {
  return JSON.parse(JSON.stringify(MAKERS[text](length)));
}

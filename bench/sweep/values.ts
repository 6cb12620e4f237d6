// Seeded values. No text needs surrogates, so `<` gives code point order.

export type Value = number | bigint | boolean | string | Date | null;
/** A whole number under `count`. */
export type Draw = (count: number) => number;
export type Values<V extends Value = Value> = (draw: Draw, rows: number) => V[];

const START = Date.UTC(2024, 0);
const SYLLABLES = [...'bcdfghjklmnprstvwz'].flatMap((a) => [...'aeioué'].map((b) => a + b));
const HANZI = [
  ...'王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平',
];
const LEVELS = ['DEBUG', 'INFO', 'INFO', 'INFO', 'WARN', 'ERROR'];

const pick = <V>(draw: Draw, choices: V[]) => choices[draw(choices.length)] as V;
const hex = (draw: Draw, digits: number) =>
  (16 ** digits + draw(16 ** digits)).toString(16).slice(1);

function word(draw: Draw, syllables = 2 + draw(3), from = SYLLABLES): string {
  return syllables === 0 ? '' : pick(draw, from) + word(draw, syllables - 1, from);
}

export function each<V extends Value>(make: (draw: Draw, row: number) => V): Values<V> {
  return (draw, rows) => {
    const values: V[] = [];
    for (let row = 0; row < rows; row++) values.push(make(draw, row));
    return values;
  };
}

/** Parsed from JSON, as a page's would be: flat, and each a string of its own. */
export function text(make: (draw: Draw, row: number) => string): Values<string> {
  return (draw, rows) => JSON.parse(JSON.stringify(each(make)(draw, rows)));
}

export function mapped<V extends Value>(values: Values<V>, change: (value: V) => Value): Values {
  return (draw, rows) => values(draw, rows).map(change);
}

export function repeats(count: number, values: Values): Values {
  return (draw, rows) => {
    const choices = values(draw, Math.min(count, rows));
    return each(() => pick(draw, choices))(draw, rows);
  };
}

export function withNulls(percent: number, values: Values): Values {
  return (draw, rows) => values(draw, rows).map((value) => (draw(100) < percent ? null : value));
}

export function reversed(values: Values): Values {
  return (draw, rows) => values(draw, rows).reverse();
}

/** One row in a hundred changes places with another. */
export function nearly(ordered: Values): Values {
  return (draw, rows) => {
    const values = ordered(draw, rows);
    for (let swap = 0; swap < rows / 200; swap++) {
      const [a, b] = [draw(rows), draw(rows)];
      [values[a], values[b]] = [values[b] ?? null, values[a] ?? null];
    }
    return values;
  };
}

/** In order, but for a last hundredth that was appended. */
export function appended(ordered: Values): Values {
  return (draw, rows) => {
    const values = ordered(draw, rows);
    return values.map((value, row) => (row < 0.99 * rows - 1 ? value : pick(draw, values)));
  };
}

export function collated(collator: Intl.Collator, values: Values<string>): Values {
  return (draw, rows) => values(draw, rows).sort(collator.compare);
}

export const under = (count: number) => each((draw) => draw(count));
export const floats = each((draw) => (draw(2 ** 26) * 2 ** 26 + draw(2 ** 26) + 1) / 2 ** 40 - 2e3);
export const prices = each((draw) => Math.round(1e7 / (1 + draw(100_000))) / 100);
export const times = each((draw) => START + 1000 * draw(365 * 86_400) + draw(1000));
export const risingTimes = each((draw, row) => START + 1000 * row + draw(1000));
export const isoTimes: Values<string> = (draw, rows) =>
  JSON.parse(JSON.stringify(risingTimes(draw, rows).map((time) => new Date(time))));
export const snowflakes = each((draw) => 2n ** 60n + BigInt(draw(2 ** 20)));

export const words = text((draw) => word(draw));
export const names = text((draw) => `${word(draw, 2)} ${word(draw)}`);
export const chineseNames = text((draw) => word(draw, 2 + draw(2), HANZI));
export const uuids = text((draw) => [8, 4, 4, 4, 8].map((digits) => hex(draw, digits)).join('-'));
export const orderIds = text((draw) => `ORD-2024-${String(draw(1e8)).padStart(10, '0')}`);
export const files = text((draw) => `${word(draw, 1)}-${draw(1e6)}.jpg`);
export const emails = text((draw) => `${word(draw)}.${word(draw)}@${word(draw, 1)}.example`);
export const urls = text(
  (draw) => `https://www.${word(draw, 1)}.example/articles/${word(draw)}?id=${draw(1e8)}`,
);
export const logLines = text(
  (draw) => `${pick(draw, LEVELS)} [worker-${draw(8)}] GET /api/${word(draw, 1)} ${draw(900)} ms`,
);
/** About 1.1 KB each, of which all but the end is shared. */
export const stackTraces = text(
  (draw) => `${'    at handle (/srv/app/router.js:120:17)\n'.repeat(26)}${word(draw, 6)}`,
);

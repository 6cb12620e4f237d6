// The sweep's calls. A new one needs only an entry here, and meets every input that it fits.

import orderBy from 'lodash/orderBy.js';
import { comparator, compile, fresh, type Order, unboxed } from './compile.js';
import { type Form, type Held, type List, plain } from './forms.js';
import type { plainJs } from './plain.js';
import type { Draw, Value } from './values.js';

type Sync = typeof import('wgsort/sync');
/** Either entry. The inputs are of every kind, so their types are not followed. */
export type Library = Record<keyof Sync, (...args: unknown[]) => unknown>;

export interface Column extends Order, Held {
  values: Value[];
  form?: Form;
}

interface Scene {
  columns: Column[];
  first: Column;
  rows: number;
  otherFields: number;
  js: ReturnType<typeof plainJs>;
  draw: Draw;
}

export interface Job {
  /** In place of the input's own. */
  columns?: Column[];
  /** `keys` and `options` are those of the first column, and `by` has them all. */
  ours(library: Library, given: { keys: unknown; options?: object; by: unknown[] }): unknown;
  /** The quickest of these counts. */
  plain: (() => unknown)[];
  lodash?(): unknown;
}

/** What an input can be asked for. */
export type Use = 'column' | 'numbers' | 'table' | 'objects' | 'objects with text';

interface Call {
  on: Use;
  job(scene: Scene): Job;
  /** Only the longest task is measured, with this many at once. */
  inFlight?: number;
}

type Item = Record<string, Value>;
type Js = Scene['js'];

const QUARTILES = [0.25, 0.5, 0.75];
const PAGE = 100;

const readAll = (columns: Column[]) => columns.map(({ read }) => read());

function onColumn(
  name: keyof Library,
  argumentsOf: (rows: number) => unknown[],
  ...ways: ((js: Js, list: List) => unknown)[]
): Call {
  const job = ({ first, rows, js }: Scene): Job => {
    const others = argumentsOf(rows);
    return {
      ours: (library, { keys, options }) => library[name](keys, ...others, options),
      plain: ways.map((way) => () => way(js, first.read())),
    };
  };
  return { on: 'column', job };
}

const none = () => [];
const middle = (rows: number) => [rows >> 1];
const argsort = onColumn('argsort', none, (js, list) => js.argsort([list]));

function search(count: number): Call {
  const job = ({ first, rows, js, draw }: Scene): Job => {
    const values = unboxed(first.values.toSorted(js.byValue));
    const sorted = { ...first, values, ...(first.form ?? plain)(values) };
    const chosen = Array.from({ length: Math.min(count, rows) }, () => values[draw(rows)] ?? null);
    const isTyped = ArrayBuffer.isView(first.column);
    const needles = isTyped && first.form ? first.form(chosen).read() : unboxed(chosen);
    const { read, at } = sorted;
    const ways = [() => js.bisect(read(), needles)];
    return {
      columns: [sorted],
      ours: (library, { keys, options }) => library.searchsorted(keys, needles, options),
      plain: at ? [...ways, () => js.bisect(values, needles, at)] : ways,
    };
  };
  return { on: 'column', job };
}

function quartilesBy(groupsIn: (rows: number) => number): Call {
  const job = ({ first, rows, js, draw }: Scene): Job => {
    const codes = Int32Array.from({ length: rows }, () => draw(groupsIn(rows)));
    return {
      ours(library, { keys }) {
        const finish = (groups: unknown) => library.quantiles(keys, QUARTILES, { groups });
        const groups = library.groupBy([codes]);
        return groups instanceof Promise ? groups.then(finish) : finish(groups);
      },
      plain: [() => js.quantilesBy(codes, first.read(), QUARTILES)],
    };
  };
  return { on: 'numbers', job };
}

function itemsOf({ columns, rows, otherFields }: Scene): Item[] {
  const keys = columns.map((_, at) => `key${at}: columns[${at}].values[id]`);
  const others = Array.from({ length: otherFields }, (_, at) => `other${at}: id`);
  const make = compile<(id: number, columns: Column[]) => Item>(
    `(id, columns) => ({ id, ${[...others, ...keys]} })`,
  );
  return Array.from({ length: rows }, (_, id) => make(id, columns));
}

function sortBy(keyOf: (name: string) => string | ((item: Item) => Value), limit?: number): Call {
  const job = (scene: Scene): Job => {
    const { columns, rows, js } = scene;
    const items = itemsOf(scene);
    const keys = columns.map((_, at) => keyOf(`key${at}`));
    const by = columns.map(({ descending, collator }, at) =>
      descending || collator ? { key: keys[at], descending, collator } : keys[at],
    );
    const compare = comparator<Item>('items', columns)();
    const byRow = fresh(
      (all: Item[], order: typeof compare) => (a: number, b: number) =>
        order(all[a] as Item, all[b] as Item),
    )(items, compare);
    const directions = columns.map(({ descending }) => (descending ? 'desc' : 'asc'));
    const isForLodash = !limit && !columns.some(({ collator }) => collator);
    const [ourKeys, options] = [by.length > 1 ? by : by[0], limit ? { limit } : undefined];
    return {
      ours: (library) => library.sortBy(items, ourKeys, options),
      plain: [
        () => (limit ? js.gather(items, js.best(rows, limit, byRow)) : items.toSorted(compare)),
      ],
      lodash: isForLodash ? () => orderBy(items, keys, directions) : undefined,
    };
  };
  return { on: 'objects', job };
}

function withoutAccents({ key0 }: Item): string {
  return String(key0).slice(-60).normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
}

export const CALLS: Record<string, Call> = {
  sort: onColumn('sort', none, (js, list) => js.sort(list)),
  argsort,
  sortWithIndices: onColumn('sortWithIndices', none, (js, list) => {
    const indices = js.argsort([list]);
    return { values: js.gather(list, indices), indices };
  }),
  sortByKey: {
    on: 'column',
    job({ first, rows, js, draw }) {
      const values = Uint32Array.from({ length: rows }, () => draw(2 ** 30));
      const byArgsort = (list: List) => {
        const order = js.argsort([list]);
        return { keys: js.gather(list, order), values: js.gather(values, order) };
      };
      return {
        ours: (library, { keys, options }) => library.sortByKey(keys, values, options),
        plain: [() => byArgsort(first.read())],
      };
    },
  },
  'sort of tiny rows': {
    on: 'column',
    job({ first, rows, js, draw }) {
      const bounds = [0];
      for (let end = 0; end < rows; bounds.push(end)) end = Math.min(rows, end + draw(9));
      const offsets = Uint32Array.from(bounds);
      return {
        ours: (library, { keys, options }) => library.sort(keys, { ...options, offsets }),
        plain: [() => js.sortEach(first.read(), offsets)],
      };
    },
  },
  partition: onColumn('partition', middle, (js, list) =>
    js.gather(list, js.argpartition(list, list.length >> 1)),
  ),
  argpartition: onColumn('argpartition', middle, (js, list) =>
    js.argpartition(list, list.length >> 1),
  ),
  topk: {
    on: 'column',
    job({ first, rows, js }) {
      const largestFirst = comparator<number>('rows', [{ ...first, descending: true }]);
      const byHeap = (list: List) => {
        const indices = js.best(rows, 10, largestFirst(list));
        return { values: js.gather(list, indices), indices };
      };
      return {
        ours: (library, { keys, options }) => library.topk(keys, 10, options),
        plain: [() => byHeap(first.read())],
      };
    },
  },
  rank: onColumn('rank', none, (js, list) => js.rank(list)),
  unique: onColumn(
    'unique',
    none,
    (js, list) => js.uniqueByMap(list),
    (js, list) => js.uniqueBySort(list),
  ),
  'searchsorted of 2': search(2),
  'searchsorted of many': search(10_000),
  quantiles: {
    ...onColumn(
      'quantiles',
      () => [QUARTILES],
      (js, list) => js.quantiles(list, QUARTILES),
    ),
    on: 'numbers',
  },
  'quantiles of 200 groups': quartilesBy((rows) => Math.min(200, rows >> 2)),
  'quantiles of tiny groups': quartilesBy((rows) => rows >> 2),

  argsortBy: {
    on: 'table',
    job: ({ columns, js }) => ({
      ours: (library, { by }) => library.argsortBy(by),
      plain: [() => js.argsort(readAll(columns))],
    }),
  },
  'argsortBy with a limit': {
    on: 'table',
    job: ({ columns, rows, js }) => ({
      ours: (library, { by }) => library.argsortBy(by, { limit: PAGE }),
      plain: [() => js.best(rows, PAGE, js.byRow(...readAll(columns)))],
    }),
  },
  groupBy: {
    on: 'table',
    job({ columns, first, js }) {
      const byMap = columns.length === 1 ? [() => js.groupByMap(first.read())] : [];
      return {
        ours: (library, { by }) => library.groupBy(by),
        plain: [...byMap, () => js.groupBySort(readAll(columns))],
      };
    },
  },

  sortBy: sortBy((name) => name),
  'sortBy functions': sortBy((name) => compile(`(item) => item.${name}`)),
  'sortBy with a limit': sortBy((name) => name, PAGE),
  'sortBy a slow function': {
    on: 'objects with text',
    job(scene) {
      const [items, { js }] = [itemsOf(scene), scene];
      return {
        ours: (library) => library.sortBy(items, withoutAccents),
        plain: [() => js.gather(items, js.argsort([items.map(withoutAccents)]))],
      };
    },
  },

  '10 argsorts in flight': { ...argsort, inFlight: 10 },
  '50 argsorts in flight': { ...argsort, inFlight: 50 },
};

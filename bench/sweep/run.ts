// Crosses the inputs with the calls, and measures one case. It runs in a page and in Node alike.

import { uniform } from '../inputs.js';
import { median } from '../measure.js';
import { longestGap } from '../page/gaps.js';
import { sampler } from '../page/wall-time.js';
import { watchWasm } from '../page/wasm-memory.js';
import { CALLS, type Column, type Job, type Library, type Use } from './calls.js';
import { type Case, familyOf, LONG, type Outcome, SIZES, seedFor } from './case.js';
import { type Order, unboxed } from './compile.js';
import { plain } from './forms.js';
import { INPUTS, type Input } from './inputs.js';
import { plainJs } from './plain.js';
import type { Draw, Value } from './values.js';

/** Imports a file of the built package. Each query gives another copy of it. */
export type Load = (file: string) => Promise<unknown>;

/** Untimed calls, for the JIT: for `leastMs`, and then until there were enough or `mostMs` is up. */
const WARM = { leastMs: 10, calls: 1000, mostMs: 50 };
/** A call slower than `slowMs` is timed once, and one slower than `coldMs` is not warmed first. */
const PACE = { sampleMs: 1, samples: 5, budgetMs: 100, slowMs: 150, coldMs: 600 };
/** A copy of the package is never freed, so few inputs get one to watch. */
const WATCHED = ['Float64Array', 'URLs', 'Arrow dictionary', 'table of city and price'];

function drawFrom(seed: number): Draw {
  let at = 0;
  return (count) => Math.floor(count * uniform(seed, at++));
}

function kindOf(values: Value[]): Order['kind'] {
  const value = values.find((one) => one !== null) ?? 0;
  return value instanceof Date ? 'Date' : (typeof value as Order['kind']);
}

function usesOf({ columns }: Input): Record<Use, boolean> {
  const [first] = columns;
  const column = columns.length === 1;
  const isText = kindOf(first?.values(drawFrom(1), 500) ?? []) === 'string';
  const objects = columns.every(({ form }) => !form);
  const withText = objects && column && isText && !first?.collator;
  return {
    table: true,
    column,
    numbers: column && !isText,
    objects,
    'objects with text': withText,
  };
}

export function allCases(): Case[] {
  const crossed = Object.entries(INPUTS).flatMap(([input, recipe]) => {
    const { columns, otherFields, just, ...traits } = recipe;
    const uses = usesOf(recipe);
    return (just?.rows ?? SIZES).flatMap((rows) =>
      Object.entries(CALLS).flatMap(([call, { on, inFlight }]): Case[] => {
        const fits = just ? call === just.call : uses[on] && (!otherFields || on === 'objects');
        if (!fits || (inFlight && rows !== LONG)) return [];
        return [{ input, call, rows, ...traits, only: inFlight ? 'tasks' : undefined }];
      }),
    );
  });
  const watched = crossed.filter(
    ({ input, call, rows }) => WATCHED.includes(input) && call === 'argsortBy' && rows >= LONG,
  );
  return [...crossed, ...watched.map((one): Case => ({ ...one, only: 'memory' }))];
}

/** Lists may be plain or typed. Anything in them must be the very same, dates and items too. */
function same(output: unknown, expected: unknown): boolean {
  if (output === expected || Object.is(output, expected)) return true;
  if (!(output instanceof Object && expected instanceof Object)) return false;
  if (expected instanceof Date || 'id' in expected) return false;
  if (!('length' in expected)) {
    return Object.entries(expected).every(([key, part]) => same(Reflect.get(output, key), part));
  }
  const [a, b] = [output as unknown[], expected as unknown[]];
  for (let at = 0; at < b.length; at++) if (a[at] !== b[at] && !same(a[at], b[at])) return false;
  return a.length === b.length;
}

let latest: { key: string; columns: Column[] } | undefined;

function columnsOf(one: Case, { columns }: Input, seed: number): Column[] {
  const key = `${seed} ${one.input} ${one.rows}`;
  if (latest?.key === key) return latest.columns;
  latest = undefined;
  const draw = drawFrom(seedFor(seed, familyOf(one)));
  const made = columns.map((recipe) => {
    const values = unboxed(recipe.values(draw, one.rows));
    const held = (recipe.form ?? plain)(values);
    return { ...recipe, ...held, values, kind: kindOf(values), hasNulls: values.includes(null) };
  });
  latest = { key, columns: made };
  return made;
}

/** Our call through `library`. Columns that it keeps are added to `kept`. */
async function ourCall(library: Library, job: Job, columns: Column[], kept: unknown[]) {
  const given = [];
  for (const { column, kept: isKept, collator, descending } of job.columns ?? columns) {
    if (isKept) kept.push(await library.keep(column, { collator }));
    given.push(isKept ? { keys: kept.at(-1), descending } : { keys: column, descending, collator });
  }
  const by = given.map((one) => (one.descending || one.collator ? one : one.keys));
  const { keys, collator } = given[0] ?? {};
  const args = { keys, options: collator && { collator }, by };
  return () => job.ours(library, args);
}

type Contender = [name: keyof NonNullable<Outcome['times']>, run: () => unknown];

/** The median of each, in turns. Of those that share a name, the quickest counts. */
async function timeAll(contenders: Contender[], isRight: (output: unknown) => boolean) {
  const all = [];
  for (const [name, run] of contenders) {
    const time = sampler([{ run, isRight }]);
    const sample = (calls: number) =>
      time(calls).catch((error) => Promise.reject(new Error(`${name}: ${error.message}`)));
    let ms = await sample(1);
    if (ms < PACE.coldMs) ms = await sample(1);
    const times = ms > PACE.slowMs ? [ms] : [];
    const batch = () => Math.ceil(PACE.sampleMs / Math.max(ms, 0.002));
    const start = performance.now();
    for (let calls = 0; ms < WARM.mostMs; calls += batch()) {
      if (performance.now() - start > (calls < WARM.calls ? WARM.mostMs : WARM.leastMs)) break;
      ms = await sample(batch());
    }
    const wanted = times.length || Math.min(PACE.samples, Math.max(3, PACE.budgetMs / ms));
    all.push({ name, times, wanted, sample, calls: batch() });
  }
  for (let turn = 0; turn < PACE.samples; turn++) {
    for (const { times, wanted, sample, calls } of all) {
      if (times.length < wanted) times.push(await sample(calls));
    }
  }
  const best: Outcome['times'] = {};
  for (const { name, times } of all) best[name] = Math.min(best[name] ?? Infinity, median(times));
  return best;
}

let entries: Promise<[sync: Library, cpu: Library]> | undefined;

async function openEntries(load: Load): Promise<[Library, Library]> {
  const { createSorter } = (await load('index.js')) as typeof import('wgsort');
  const sorter: unknown = await createSorter({ backend: 'cpu' });
  return [(await load('sync.js')) as Library, sorter as Library];
}

async function measure(one: Case, seed: number, load: Load, kept: unknown[]) {
  const [input, call, { rows }] = [INPUTS[one.input], CALLS[one.call], one];
  if (!input || !call) throw new Error('there is no such case');
  const columns = columnsOf(one, input, seed);
  const scene = { columns, first: columns[0] as Column, rows, otherFields: input.otherFields ?? 0 };
  const job = call.job({ ...scene, js: plainJs(columns), draw: drawFrom(seedFor(seed, one.call)) });
  const expected = job.plain[0]?.();
  const isRight = (output: unknown) => same(output, expected);

  if (one.only === 'memory') {
    const { loaded, wasmBytes } = await watchWasm(async () => {
      const copy = (await load(`sync.js?${Math.random()}`)) as Library;
      return (await ourCall(copy, job, columns, kept))();
    });
    if (!isRight(loaded)) throw new Error('wrong output');
    return { wasmBytes: wasmBytes() };
  }

  entries ??= openEntries(load);
  const [sync, cpu] = await entries;
  const run = await ourCall(cpu, job, columns, kept);
  let times: Outcome['times'];
  if (!one.only) {
    const contenders = job.plain.map((way): Contender => ['plain JS', way]);
    if (job.lodash && rows === SIZES[0]) contenders.push(['lodash', job.lodash]);
    contenders.push(['sync', await ourCall(sync, job, columns, kept)], ['cpu', run]);
    times = await timeAll(contenders, isRight);
    if (rows < LONG) return { times };
  }
  const together = {
    run: () => Promise.all(Array.from({ length: call.inFlight ?? 1 }, run)),
    isRight: (outputs: unknown) => (outputs as unknown[]).every(isRight),
  };
  // The sweep's own garbage may be collected during one sample, while a slow step strikes both.
  const gap = await longestGap(together);
  return { times, longestTask: gap > 25 ? Math.min(gap, await longestGap(together)) : gap };
}

export async function runCase(one: Case, seed: number, load: Load): Promise<Outcome> {
  const kept: { destroy(): void }[] = [];
  try {
    return { ...one, ...(await measure(one, seed, load, kept)) };
  } catch (error) {
    return { ...one, error: String(error).slice(0, 300) };
  } finally {
    for (const column of kept) column.destroy();
  }
}

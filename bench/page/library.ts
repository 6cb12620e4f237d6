import type { Backend, Sorter } from 'wgsort';

export type Wgsort = typeof import('wgsort');

type CallName = 'sort' | 'argsort' | 'sortByKey' | 'partition' | 'topk' | 'quantiles' | 'argsortBy';

/** What a sorter and both entries have in common. A call gives its result, or a promise of it. */
export type Calls = { [Name in CallName]: (...args: Parameters<Sorter[Name]>) => unknown };

export function importFile<Module>(file: string): Promise<Module> {
  const url = `/wgsort/${file}`;
  return import(url);
}

/** Imports the built package. Each `copy` is another module, with WASM memory of its own. */
export const importWgsort = (copy = 'main') => importFile<Wgsort>(`index.js?${copy}`);

export const importSync = () => importFile<Calls>('sync.js');

const sorterOn = (backend: Backend) =>
  lazy(async () => (await importWgsort()).createSorter({ backend }));

/** A sorter each, so that 'auto' learns nothing from the forced calls. */
export const SORTERS = { auto: sorterOn('auto'), gpu: sorterOn('gpu'), cpu: sorterOn('cpu') };

/** Makes a value on first use, and keeps it. */
export function lazy<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

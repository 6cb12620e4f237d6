export type Wgsort = typeof import('wgsort');

/** Imports the built package. Each `copy` is another module, with WASM memory of its own. */
export function importWgsort(copy = 'main'): Promise<Wgsort> {
  const url = `/wgsort/index.js?${copy}`;
  return import(url);
}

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

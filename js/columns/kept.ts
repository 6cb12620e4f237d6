// Holds what the engine has made of a kept column, beside a snapshot of it. Instances come and go, so
// none of it lies in their memory.

import { disposable } from '../arguments.js';
import { SortError } from '../errors.js';
import type { TypedArray } from '../options.js';
import type { ColumnOptions, Kept, Reader, Snapshot } from './reader.js';

interface Contents {
  snapshot: Snapshot;
  /** Those that were given to `keep`. */
  options: ColumnOptions;
  kept: Kept;
  /** Whether its ranks take the NaNs of a plain array for nulls. */
  hidesNaN: boolean;
}

/** The stores of UI frameworks put a proxy or a copy in an object's place, but leave its functions. */
const CONTENTS = /* @__PURE__ */ Symbol();
/** Each entry is a module of its own, and knows another's kept columns by this. */
const ANY_KEPT = /* @__PURE__ */ Symbol.for('wgsort.kept');
type Handle = { [ANY_KEPT]?: true; [CONTENTS]?: () => Contents | undefined };
let lastId = 0;

function evict({ id, sorters }: Pick<Kept, 'id' | 'sorters'>): void {
  for (const sorter of sorters) sorter.forget(id);
  sorters.clear();
}

/** Cloudflare's older runtimes lack the class, and a GPU too. */
let collected: FinalizationRegistry<Pick<Kept, 'id' | 'sorters'>> | undefined;

export const isKept = (value: unknown): value is Handle =>
  (value as Handle | undefined)?.[ANY_KEPT] === true;

/** From what the engine's `keep` has found. */
export function makeKept(
  length: number,
  held: Omit<Contents, 'kept'>,
  [ranks, facts, validity]: TypedArray[],
): { length: number; destroy(): void } {
  lastId += 2;
  const [residence, [bits = 0, hasNaN = 0]] = [
    { id: lastId, sorters: new Set<never>() },
    facts as Uint32Array,
  ];
  let contents: Contents | undefined = {
    ...held,
    kept: { ...residence, ranks, bits, hasNaN, validity },
  };
  collected ??= globalThis.FinalizationRegistry && new FinalizationRegistry(evict);
  collected?.register(contents.kept, residence);
  const destroy = () => {
    contents = undefined;
    evict(residence);
  };
  const members = { [ANY_KEPT]: { value: true }, [CONTENTS]: { value: () => contents } };
  return Object.defineProperties(disposable({ length, destroy }), members);
}

export function openKept(name: string, handle: Handle, given: ColumnOptions): Reader {
  if (!handle[CONTENTS]) {
    throw new TypeError(
      `${name} was kept by another entry, but wgsort and wgsort/sync cannot share a column: keep it with this one`,
    );
  }
  const contents = handle[CONTENTS]();
  if (!contents) throw new SortError('destroyed', `${name} was destroyed: keep the column again`);
  const { snapshot, options, kept, hidesNaN } = contents;
  const reader = snapshot(name, { ...given, ...options, dtype: given.dtype ?? options.dtype });
  reader.kept = hidesNaN && given.nan ? { ...kept, ranks: undefined } : kept;
  return reader;
}

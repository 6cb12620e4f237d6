import instantiate, { start } from '../pkg/wgsort.js';
import { SortError } from './errors.js';

export type Wasm = BufferSource | WebAssembly.Module;
type Source = () => Wasm | Promise<Wasm>;

let defaultSource: Source | undefined;
let loading: Promise<void> | undefined;
let loaded = false;

/** Says where the module comes from when a call finds it not loaded. */
export function setDefaultSource(source: Source): void {
  defaultSource = source;
}

/** Loads the module once. After a failure the next attempt starts afresh. */
export function load(source = defaultSource): Promise<void> {
  if (!loading && source) {
    loading = loadFrom(source).catch((cause: unknown) => {
      loading = undefined;
      // A policy and a damaged file give the same class of error, so only the text tells.
      const hint = /CSP|security.policy|unsafe-eval|embedder/i.test(`${cause}`)
        ? ". The page's Content-Security-Policy must allow 'wasm-unsafe-eval' in script-src"
        : '';
      const message = `could not load wgsort's WebAssembly (${cause})${hint}`;
      throw new SortError('no-wasm', message, { cause });
    });
  }
  const message = 'wgsort/slim has no WebAssembly yet: call init() with wgsort/wgsort.wasm first';
  return loading ?? Promise.reject(new SortError('no-wasm', message));
}

async function loadFrom(source: Source): Promise<void> {
  await instantiate({ module_or_path: await source() });
  start(SortError);
  loaded = true;
}

/** The built-in class of a value from any realm: `Array`, `URL`, or `Object` for a plain one. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

/** A copy of an object's fields, inherited ones too, and of the plain arrays among them. */
export function copyFields(object: unknown): unknown {
  if (classOf(object) !== 'Object') return object;
  const [copy, ownNames] = [Object.create(null), Object.keys(object as object)];
  for (let owner = object; owner; owner = Object.getPrototypeOf(owner)) {
    for (const name of Object.getOwnPropertyNames(owner)) {
      if (name in copy) continue;
      const field = (object as Record<string, unknown>)[name];
      const value = Array.isArray(field) ? field.slice() : field;
      Object.defineProperty(copy, name, { value, enumerable: ownNames.includes(name) });
    }
  }
  return copy;
}

/** Calls into the module, loading it first if need be. It rejects and never throws. */
export async function whenLoaded<T>(
  args: unknown[],
  call: (args: unknown[]) => T | Promise<T>,
): Promise<T> {
  if (loaded) return call(args);
  // Options are read at the time of the call, so that a caller may reuse the object at once.
  const copies = args.map((arg) => (Array.isArray(arg) ? arg.map(copyFields) : copyFields(arg)));
  await load();
  return call(copies);
}
